// One rank of a job: job FILE RANKS RANK. The ranks meet through a counter in FILE, and the last rank is the
// slowest.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <warpline.h>

#include <atomic>
#include <cstdlib>

int main(int count, char** words) {
  if (count != 4) return 2;
  const int file = open(words[1], O_RDWR | O_CREAT, 0600), ranks = atoi(words[2]), rank = atoi(words[3]);
  if (ftruncate(file, sizeof(int))) return 1;
  const std::atomic_ref arrived(
      *static_cast<int*>(mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)));
  auto meet = [&, round = 0]() mutable {
    round++;
    for (arrived++; arrived < round * ranks;) usleep(50);
  };
  meet();
  for (int step = 0; step < 12; step++) {
    const warpline_range whole = warpline_begin("iteration"), work = warpline_begin("solve");
    usleep(rank == ranks - 1 ? 60'000 : 20'000);
    warpline_end(work);
    const warpline_range reduce = warpline_begin("MPI_Allreduce");
    meet();
    usleep(20'000);
    warpline_end(reduce);
    warpline_end(whole);
  }
}

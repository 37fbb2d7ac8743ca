#include <sycl/sycl.hpp>

#include "../pair_loop.h"

class Churn;

int main(int count, char** words) {
  if (count != 4) return 2;
  sycl::queue queue(sycl::property::queue::in_order{});
  unsigned* data = sycl::malloc_shared<unsigned>(1, queue);
  const auto launch = [&](unsigned work) {
    queue.single_task<Churn>([=] {
      unsigned value = *data;
      for (unsigned i = 0; i < work; ++i) value = value * 1664525 + (value >> 7) + 1;
      *data = value;
    });
  };
  runLoop(words, launch, [&] { queue.wait(); });
}

// Annotates itself through NVIDIA's C and C++ headers.
#include <sys/wait.h>
#include <warpline.h>

#include <nvtx3/nvtx3.hpp>
#include <thread>

#include "../scenarios.h"

extern "C" int pushInLibrary(const char* domain, const char* message);

namespace {

struct Solver {
  static constexpr const char* name = "solver";
};

struct Step {
  static constexpr const char* message = "registered";
};

void forms(long) {
  CHECK(nvtxRangePushA("push A") == 0);
  CHECK(nvtxRangePushW(L"push W é€😀") == 1);
  CHECK(nvtxRangePushEx(nvtx3::event_attributes{"push Ex"}.get()) == 2);
  nvtxMarkA("mark A");
  nvtxMarkW(L"mark W");
  nvtxMarkEx(nvtx3::event_attributes{L"mark Ex"}.get());
  for (const int level : {2, 1, 0}) CHECK(nvtxRangePop() == level);
  CHECK(nvtxRangePop() < 0);

  const nvtxRangeId_t first = nvtxRangeStartA("start A");
  const nvtxRangeId_t second = nvtxRangeStartW(L"start W");
  const nvtxRangeId_t third = nvtxRangeStartEx(nvtx3::event_attributes{"start Ex"}.get());
  nvtxRangeEnd(first);
  std::thread([=] { nvtxRangeEnd(second); }).join();
  nvtxRangeEnd(third);
  nvtxMarkA("after");
  for (const nvtxRangeId_t id : {first, nvtxRangeId_t{0}, nvtxRangeId_t{0x123456789}}) nvtxRangeEnd(id);
  nvtxMarkA(nullptr);
  nvtxMarkEx(nullptr);
}

void attributes(long) {
  const auto& message = nvtx3::registered_string_in<Solver>::get<Step>();
  const nvtx3::named_category_in<Solver> category{1, "assembly"};
  nvtxNameCategoryW(1, L"default's");
  const nvtx3::scoped_range_in<Solver> range{message, category, nvtx3::rgb{255, 128, 0}, nvtx3::payload{-5}};
  nvtx3::mark("u64", nvtx3::category{1}, nvtx3::payload{UINT64_MAX});
  nvtx3::mark("i64", nvtx3::category{2}, nvtx3::payload{int64_t{-6}});
  nvtx3::mark("u32", nvtx3::payload{UINT32_MAX});
  nvtx3::mark("float", nvtx3::payload{0.5f});
  nvtx3::mark_in<Solver>("double", nvtx3::payload{2.25});
  nvtx3::end_range_in<Solver>(nvtx3::start_range_in<Solver>("started"));

  // The library's domain of the same name is the same one, and the default domain has levels of its own.
  CHECK(pushInLibrary("solver", "in library") == 1);
  CHECK(nvtxRangePushA("default") == 0 && nvtxRangePop() == 0);
  CHECK(nvtxDomainRangePop(nvtxDomainCreateW(L"solver")) == 1);
  char changing[] = "copied";
  const nvtx3::registered_string copied{changing};
  changing[0] = 0;
  nvtx3::mark(copied);
}

void threads(long count) {
  std::thread([] {
    nvtxNameOsThreadW(getpid(), L"named by another");
    nvtxNameOsThreadA(gettid(), "a name of more than fifteen letters");
  }).join();
  std::thread([] { nvtxNameOsThreadA(pthread_self(), "by handle"); }).join();
  std::thread([] {
    nvtxResourceAttributes_t thread{};
    thread.identifierType = NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX;
    thread.identifier.ullValue = pthread_self();
    thread.messageType = NVTX_MESSAGE_TYPE_ASCII;
    thread.message.ascii = "as a resource";
    nvtxDomainResourceDestroy(nvtxDomainResourceCreate(nullptr, &thread));
  }).join();

  std::jthread workers[4];
  for (std::jthread& worker : workers) {
    worker = std::jthread([=] {
      thread_local const nvtx3::scoped_range untilThreadEnds{"thread"};
      for (long i = 0; i < count; ++i) {
        CHECK(pushInLibrary("pool", "task") == 0);
        nvtxRangeEnd(nvtxRangeStartA("request"));
        CHECK(nvtxDomainRangePop(nvtxDomainCreateA("pool")) == 0);
      }
    });
  }
}

void interrupted(long) {
  nvtxRangePushA("before");
  warpline_pause();
  CHECK(nvtxRangePushA("paused") == 1);
  const nvtxRangeId_t paused = nvtxRangeStartA("paused");
  CHECK(paused);
  nvtxMarkA("paused");
  warpline_resume();
  nvtxRangeEnd(paused);
  CHECK(nvtxRangePop() == 1);
  if (!fork()) {
    CHECK(nvtxRangePop() == 0);
    nvtxRangeEnd(nvtxRangeStartA("in child"));
    _exit(0);
  }
  int status;
  CHECK(wait(&status) > 0 && !status);
  nvtxMarkA("resumed");
  nvtxRangePop();
  atexit([] { nvtx3::scoped_range range{"at exit"}; });
}

void level(long) { printf("%d\n", nvtxRangePushA("level")); }

}  // namespace

int main(int argc, char** argv) {
  return runScenario(argc, argv,
                     {{"forms", forms},
                      {"attributes", attributes},
                      {"threads", threads},
                      {"interrupted", interrupted},
                      {"level", level}});
}

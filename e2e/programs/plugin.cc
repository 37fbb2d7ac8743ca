// A library for sampled.cc, which is built under several names for its busy function.
static volatile double sink;

[[gnu::noinline]] static void BUSY() {
  for (int turn = 0; turn < 100'000; ++turn) sink = sink * 1.0000001 + 1e-9;
}

extern "C" void run() {
  BUSY();
  sink = 0;
}

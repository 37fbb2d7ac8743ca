#include <stdio.h>
#include <warpline.h>

int main(void) {
  const warpline_range range = warpline_begin("from C");
  warpline_push(WARPLINE_OP_STACK, 1, NULL);
  warpline_pop(WARPLINE_OP_STACK);
  warpline_end(range);
  puts(range ? "recorded" : "not recorded");
  return 0;
}

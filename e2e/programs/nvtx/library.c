/* A library in C with a copy of NVTX of its own. */
#include <nvtx3/nvToolsExt.h>

int pushInLibrary(const char* domain, const char* message) {
  nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                 .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                 .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                 .message.ascii = message};
  return nvtxDomainRangePushEx(nvtxDomainCreateA(domain), &event);
}

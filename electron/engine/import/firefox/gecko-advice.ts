/** What to do with a profile that the Firefox Profiler has not processed. */
export const GECKO_ADVICE = 'load it at profiler.firefox.com, and open what "Upload Local Profile > Download" saves';

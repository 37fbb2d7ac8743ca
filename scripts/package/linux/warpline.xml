<?xml version="1.0" encoding="UTF-8"?>
<!-- Traces get types of their own: an app that lists application/json can become the default for all JSON. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warpline-recording">
    <comment>Warpline recording</comment>
    <icon name="warpline"/>
    <glob pattern="*.warp"/>
    <magic>
      <match type="string" offset="0" value="\x89WARP\r\n\x1a"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-chrome-trace+json">
    <comment>Chrome JSON trace</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.trace.json"/>
    <glob pattern="trace.json"/>
    <!-- Below the weight of plain JSON, so that it counts only when the content matches too. -->
    <glob pattern="*.json" weight="40"/>
    <magic>
      <match type="string" offset="0:2048" value="&quot;traceEvents&quot;"/>
      <!-- PyTorch lists the GPUs before the events. -->
      <match type="string" offset="0:64" value="&quot;schemaVersion&quot;">
        <match type="string" offset="0:2048" value="&quot;deviceProperties&quot;"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-compressed-chrome-trace">
    <comment>Chrome JSON trace (gzip-compressed)</comment>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.trace.json.gz"/>
    <glob pattern="trace.json.gz"/>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
  </mime-type>
</mime-info>

ADAPTERS += nvtx

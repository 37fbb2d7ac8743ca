ADAPTERS += sycl

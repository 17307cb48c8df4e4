# Each instruction set's file has its own flags, so one binary runs on any processor of its kind.
set(kernels ${CMAKE_CURRENT_LIST_DIR}/../src/neural/kernels)
set(KERNEL_SOURCES ${kernels}/dispatch.c ${kernels}/scalar.c)

function(searchlight_kernel file)
  set_source_files_properties(${kernels}/${file} PROPERTIES COMPILE_OPTIONS "${ARGN}")
  set(KERNEL_SOURCES ${KERNEL_SOURCES} ${kernels}/${file} PARENT_SCOPE)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mprfchw)
  searchlight_kernel(x86/avx2.c -mavx2 -mfma -mf16c)
  searchlight_kernel(x86/avx512.c ${avx512})
  searchlight_kernel(x86/avx512vnni.c ${avx512} -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  searchlight_kernel(arm/neon.c)
  searchlight_kernel(arm/neondot.c -march=armv8.2-a+dotprod)
endif()

add_library(sl_kernels OBJECT ${KERNEL_SOURCES})
if(SEARCHLIGHT_SANITIZE)
  # Checking the index arithmetic of every unrolled tile takes minutes to compile.
  target_compile_options(sl_kernels PRIVATE -fno-sanitize=undefined -g1)
endif()

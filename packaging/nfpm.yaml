# The Debian package. dist.mk stages the files and sets the variables.
name: clove
version: ${VERSION}
arch: ${ARCH}
section: libs
license: Apache-2.0
homepage: https://github.com/clove-cl/clove
maintainer: The Clove project
description: |
  OpenCL for the CPU, with a compiler of its own
  Clove is an OpenCL 3.1 driver that compiles kernels to SIMD machine code without
  LLVM. The clove command runs, checks and measures kernels on any installed driver.
depends:
  - libc6 (>= ${LIBC})
recommends:
  - ocl-icd-libopencl1 | libopencl1
provides:
  - opencl-icd
contents:
  - src: clove
    dst: /usr
    type: tree
  - src: clove/share/doc/clove/LICENSE
    dst: /usr/share/doc/clove/copyright
  # Not a conffile, which would outlive the library that it names.
  - src: clove.icd
    dst: /etc/OpenCL/vendors/clove.icd
    file_info:
      mode: 0644

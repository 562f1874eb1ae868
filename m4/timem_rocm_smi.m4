# The build needs rocm-smi's header alone: the library comes by dlopen, where there is a GPU.
AC_DEFUN([TIMEM_ROCM_SMI], [
TIMEM_LIBRARY([rocm-smi], [ROCM_SMI], [rocm_smi/rocm_smi.h], [], [rsmi_init],
  [AMD GPUs are read from the driver's files alone])
AC_DEFINE_UNQUOTED([ROCM_SMI_PREFIX], ["$timem_prefix"],
  [The prefix under which to look for rocm-smi at run time, or an empty string.])
])

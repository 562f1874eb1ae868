# hwloc describes the machine's topology.
AC_DEFUN([TIMEM_HWLOC], [TIMEM_LIBRARY([hwloc], [HWLOC], [hwloc.h], [hwloc], [hwloc_topology_init],
  [the machine's topology cannot be described])])

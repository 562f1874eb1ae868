// Each kind of Kokkos kernel, inside and outside regions.
#include <Kokkos_Core.hpp>

#include <cstdio>
#include <unistd.h>

int main(int argc, char **argv)
{
	Kokkos::ScopeGuard kokkos(argc, argv);
	long sum = 0;

	Kokkos::Profiling::pushRegion("solve");
	for (int step = 0; step < 3; step++)
		Kokkos::parallel_for("nap", 2, [](int) { usleep(5000); });
	Kokkos::Profiling::pushRegion("norm");
	Kokkos::parallel_reduce(
		"sum", 100, [](int i, long &part) { part += i; }, sum);
	Kokkos::Profiling::popRegion();
	Kokkos::Profiling::popRegion();
	Kokkos::parallel_scan("prefix", 100, [](int i, long &part, bool) { part += i; });
	std::printf("%ld\n", sum);
}

// Spends its time in functions of C++, and in others that have the symbols of other languages.
#include <ctime>

#define BUSY                                                                   \
	{                                                                      \
		for (auto end = clock() + CLOCKS_PER_SEC / 25; clock() < end;) \
			for (volatile int i = 0; i < 200000; i = i + 1) {      \
			}                                                      \
	}

namespace mesh
{
template <int N> struct Grid {
	__attribute__((noinline)) static void relax(double /* unused */) BUSY
};
} // namespace mesh

#define SYMBOL(name, symbol)                                   \
	__attribute__((noinline)) void name() __asm__(symbol); \
	void name() BUSY

SYMBOL(rust_legacy, "_ZN4mesh6legacy17h0123456789abcdefE")
SYMBOL(rust_v0, "_RNvCs1234_4mesh6modern")
SYMBOL(gfortran, "__heat_MOD_step.part.0")
SYMBOL(golang, "main.part")
SYMBOL(intel, "heat_mp_flux_")

int main(int argc, char ** /* unused */)
{
	mesh::Grid<3>::relax(argc);
	rust_legacy();
	rust_v0();
	gfortran();
	golang();
	intel();
}

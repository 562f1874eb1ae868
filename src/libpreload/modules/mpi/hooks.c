/*
 * Two hooks for each row of functions.def. C programs call the MPI_ name. Fortran bindings and the
 * user's own profiling tools call the PMPI_ name.
 */
#include "config.h"

#include "libpreload/modules/mpi/front.h"

#define EACH_0(f, none) none
#define EACH_1(f, none) f(a1)
#define EACH_2(f, none) EACH_1(f, none), f(a2)
#define EACH_3(f, none) EACH_2(f, none), f(a3)
#define EACH_4(f, none) EACH_3(f, none), f(a4)
#define EACH_5(f, none) EACH_4(f, none), f(a5)
#define EACH_6(f, none) EACH_5(f, none), f(a6)
#define EACH_7(f, none) EACH_6(f, none), f(a7)
#define EACH_8(f, none) EACH_7(f, none), f(a8)
#define EACH_9(f, none) EACH_8(f, none), f(a9)
#define EACH_10(f, none) EACH_9(f, none), f(a10)
#define EACH_11(f, none) EACH_10(f, none), f(a11)
#define EACH_12(f, none) EACH_11(f, none), f(a12)
#define EACH_13(f, none) EACH_12(f, none), f(a13)

#define AS_PARAMETER(name) word name
#define AS_VALUE(name) name

#define DEFINE_HOOK(symbol, function, arity)                                                 \
	HOOK int symbol(EACH_##arity(AS_PARAMETER, void));                                   \
	HOOK int symbol(EACH_##arity(AS_PARAMETER, void))                                    \
	{                                                                                    \
		static _Atomic(void *) real;                                                 \
		const struct mpi_call call = { &(function), { EACH_##arity(AS_VALUE, 0) } }; \
		return intercept(&call, #symbol, &real, __builtin_return_address(0));        \
	}

#define DEFINE_HOOKS(name, arity, role, signature, large)                                          \
	_Static_assert(sizeof(signature) == (arity) + 1, "one letter for each argument");          \
	static const struct mpi_function about_##name = { "PMPI_" #name, signature, role, large }; \
	DEFINE_HOOK(MPI_##name, about_##name, arity)                                               \
	DEFINE_HOOK(PMPI_##name, about_##name, arity)

#define CALL(name, arity, role, signature) DEFINE_HOOKS(name, arity, ROLE_##role, signature, false)
#define WIDE(name, arity, role, signature) DEFINE_HOOKS(name, arity, ROLE_##role, signature, true)
#if UINTPTR_MAX >= UINT64_MAX
#define TWIN(name, ...) CALL(name, __VA_ARGS__) WIDE(name##_c, __VA_ARGS__)
#else
#define TWIN CALL
#endif

#include "libpreload/modules/mpi/functions.def"

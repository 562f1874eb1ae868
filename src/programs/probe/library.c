#include "config.h"

#include "programs/probe/backend.h"

#include <dlfcn.h>

int library_bind(void *library, const struct library_symbol *symbols, size_t count,
		 struct error *err)
{
	for (const struct library_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
		void *address;
		memcpy(&address, symbol->pointer, sizeof(address));
		if (!address)
			address = dlsym(library, symbol->name);
		if (!address && symbol->required)
			return error_set(err, 0, "the GPU library has no %s", symbol->name);
		memcpy(symbol->pointer, &address, sizeof(address));
	}
	return 0;
}

#include "config.h"

#include "abi/demangle.h"

#include "programs/probe/probe.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/socket.h>

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

/*
 * A machine that runs C++ kernels has one of these. symbols/demangle.c would leave their names
 * mangled in a build without libiberty.
 */
static demangler *find_demangler(void)
{
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

	if (!library)
		library = dlopen("libc++abi.so.1", RTLD_LAZY);
	return library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
}

int probe_demangle(int channel)
{
	static char symbol[DEMANGLED_MOST + 1];
	demangler *demangle = find_demangler();
	ssize_t len;
	int status;

	while (demangle && (len = recv(channel, symbol, DEMANGLED_MOST, 0)) > 0) {
		symbol[len] = '\0';
		char *readable = demangle(symbol, NULL, NULL, &status);
		const char *answer = readable ? readable : symbol;
		send(channel, answer, strnlen(answer, DEMANGLED_MOST), MSG_NOSIGNAL);
		free(readable);
	}
	return 0;
}

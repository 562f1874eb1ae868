/*
 * There are two ways to the same counters. The files of powercap are root's since Linux 5.10,
 * unless a site opens them; perf's `power` events need a perf_event_paranoid of 0 or less.
 */
#include "config.h"

#include "sources/energy/rapl.h"

#include "base/file.h"
#include "base/perf.h"
#include "base/scan.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define POWERCAP "/sys/class/powercap"
#define ZONE POWERCAP "/intel-rapl:%x"
#define POWER_PMU "/sys/bus/event_source/devices/power"
#define TOPOLOGY "/sys/devices/system/cpu/cpu%u/topology"

static int read_count(const struct rapl_socket *socket, uint64_t *count, struct error *err)
{
	if (socket->event < 0) {
		if (file_read_number(count, ZONE "/energy_uj", socket->zone) < 0)
			return error_set(err, errno, "cannot read " ZONE "/energy_uj",
					 socket->zone);
	} else if (read(socket->event, count, sizeof(*count)) != sizeof(*count)) {
		return error_set(err, errno, "cannot read the event power/energy-pkg");
	}
	return 0;
}

/* The name is package-N, or package-N-die-M. `psys` is a zone like them, and overlaps them. */
static bool find_package(unsigned zone, uint64_t *package)
{
	struct buf name = { 0 };
	bool found = file_read_kernel(&name, ZONE "/name", zone) == 0 &&
		     scan_keyed(buf_text(&name), "package-", package);

	buf_free(&name);
	return found;
}

static bool parse_zone(const char *name, unsigned *zone)
{
	const char *digits = after_prefix(name, "intel-rapl:");
	char *end;

	if (!digits || !isxdigit((unsigned char)*digits))
		return false;
	*zone = strtoul(digits, &end, 16);
	return *end == '\0';
}

/*
 * Some of Intel's dies have a counter each. AMD's share the socket's, though some kernels of 2024
 * give each a zone. The count of such a zone lies between two readings of an earlier one.
 */
static bool repeats_a_counter(const struct rapl *rapl, const struct rapl_socket *die)
{
	struct error err;
	uint64_t later;

	for (const struct rapl_socket *known = rapl->sockets; known < rapl->sockets + rapl->count;
	     known++)
		if (known->package == die->package && read_count(known, &later, &err) == 0 &&
		    die->last - known->last <= later - known->last)
			return true;
	return false;
}

/* Passes over subzones (intel-rapl:0:1) and a package's second view (intel-rapl-mmio:0). */
static int open_zones(struct rapl *rapl, struct error *err)
{
	DIR *zones = opendir(POWERCAP);
	int result = 0;

	if (!zones)
		return 0;
	for (struct dirent *entry; result == 0 && (entry = readdir(zones));) {
		struct rapl_socket socket = { .event = -1 };
		if (!parse_zone(entry->d_name, &socket.zone) || rapl->count == RAPL_SOCKETS_MOST ||
		    !find_package(socket.zone, &socket.package))
			continue;
		result = read_count(&socket, &socket.last, err);
		if (result < 0 || repeats_a_counter(rapl, &socket))
			continue;
		file_read_number(&socket.range, ZONE "/max_energy_range_uj", socket.zone);
		rapl->sockets[rapl->count++] = socket;
	}
	closedir(zones);
	rapl->joules_per_tick = 1e-6;
	return result;
}

static bool describe_event(struct perf_event_attr *attr, double *scale, struct buf *text)
{
	uint64_t type;

	if (file_read_kernel(text, POWER_PMU "/events/energy-pkg") < 0)
		return false;
	const char *code = after_prefix(buf_text(text), "event=");
	if (!code)
		return false;
	*attr = (struct perf_event_attr){ .size = sizeof(*attr),
					  .config = strtoull(code, NULL, 0) };
	if (file_read_number(&type, POWER_PMU "/type") < 0 ||
	    file_read_kernel(text, POWER_PMU "/events/energy-pkg.scale") < 0)
		return false;
	attr->type = type;
	*scale = strtod(buf_text(text), NULL);
	return *scale > 0;
}

static bool is_amd(void)
{
	struct buf text = { 0 };
	bool is = file_read_kernel(&text, "/proc/cpuinfo") == 0 &&
		  strstr(buf_text(&text), "AuthenticAMD");

	buf_free(&text);
	return is;
}

/* The same kernels list a CPU of each of AMD's dies for perf, whose counts all start from 0. */
static bool is_on_later_amd_die(const struct rapl *rapl, const struct rapl_socket *socket)
{
	for (size_t i = 0; i < rapl->count; i++)
		if (rapl->sockets[i].package == socket->package &&
		    rapl->sockets[i].die != socket->die)
			return is_amd();
	return false;
}

/* `cpus` has one CPU of each socket, as in "0,64" or "0-1". */
static int open_on_each(struct rapl *rapl, struct perf_event_attr *attr, const char *cpus,
			struct error *err)
{
	for (uint64_t cpu, last; scan_number(&cpus, &cpu); cpus += *cpus == ',') {
		last = cpu;
		if (*cpus == '-') {
			cpus++;
			scan_number(&cpus, &last);
		}
		for (; cpu <= last && rapl->count < RAPL_SOCKETS_MOST; cpu++) {
			struct rapl_socket socket = { 0 };
			file_read_number(&socket.package, TOPOLOGY "/physical_package_id",
					 (unsigned)cpu);
			file_read_number(&socket.die, TOPOLOGY "/die_id", (unsigned)cpu);
			if (is_on_later_amd_die(rapl, &socket))
				continue;
			socket.event = perf_open(attr, PERF_ANY, (int)cpu);
			if (socket.event < 0)
				return error_set(err, errno, "cannot count power/energy-pkg");
			rapl->sockets[rapl->count++] = socket;
		}
	}
	return 0;
}

static int open_events(struct rapl *rapl, struct error *err)
{
	struct perf_event_attr attr;
	struct buf text = { 0 };
	int result = 0;

	if (describe_event(&attr, &rapl->joules_per_tick, &text) &&
	    file_read_kernel(&text, POWER_PMU "/cpumask") == 0)
		result = open_on_each(rapl, &attr, buf_text(&text), err);
	buf_free(&text);
	return result;
}

/* Each way opens all of the sockets, or fails, or finds none. */
int rapl_open(struct rapl *rapl, struct error *err)
{
	static int (*const ways[])(struct rapl *, struct error *) = { open_zones, open_events };
	bool failed = false;
	struct error why;

	rapl->count = 0;
	error_set_reason(err, REASON_NO_RAPL, 0, "this machine shows no RAPL energy counters");
	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		int result = ways[i](rapl, &why);
		if (result == 0 && rapl->count > 0)
			return 0;
		rapl_close(rapl);
		if (result == 0 || failed)
			continue;
		failed = true;
		*err = why;
		if (why.cause == EACCES || why.cause == EPERM)
			error_set_reason(err, REASON_RAPL_DENIED, 0,
					 "%s; an administrator can make energy_uj readable, or set "
					 "kernel.perf_event_paranoid to 0",
					 why.text);
	}
	return -1;
}

void rapl_close(struct rapl *rapl)
{
	for (; rapl->count > 0; rapl->count--)
		if (rapl->sockets[rapl->count - 1].event >= 0)
			close(rapl->sockets[rapl->count - 1].event);
}

int rapl_read(struct rapl *rapl, double *joules, struct error *err)
{
	int result = 0;

	for (size_t i = 0; i < rapl->count; i++) {
		struct rapl_socket *socket = &rapl->sockets[i];
		uint64_t count = 0;
		if (read_count(socket, &count, err) < 0) {
			result = -1;
			continue;
		}
		bool fell = count < socket->last;
		if (fell && socket->range < socket->last) {
			result = error_set(err, 0,
					   "an energy counter fell, and its range is unknown");
			continue;
		}
		uint64_t ticks = fell ? socket->range - socket->last + count : count - socket->last;
		*joules += (double)ticks * rapl->joules_per_tick;
		socket->last = count;
	}
	return result;
}

double rapl_range(const struct rapl *rapl)
{
	double least = INFINITY;

	for (size_t i = 0; i < rapl->count; i++)
		if (rapl->sockets[i].range > 0)
			least = MIN(least, (double)rapl->sockets[i].range * rapl->joules_per_tick);
	return least;
}

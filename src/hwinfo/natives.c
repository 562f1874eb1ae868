#include "config.h"

#include "hwinfo/events.h"

#ifdef HAVE_PFM

#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>

const struct error *natives_start(void)
{
	static const struct error failure = { REASON_FAILED, 0,
					      "libpfm4 does not start on this machine" };

	/* Lets PMU::EVENT find another CPU's events, to tell those from typing errors. */
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	return pfm_initialize() == PFM_SUCCESS ? NULL : &failure;
}

static bool get_pmu(int id, pfm_pmu_info_t *pmu)
{
	*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
	return pfm_get_pmu_info((pfm_pmu_t)id, pmu) == PFM_SUCCESS;
}

/* Moves to the next PMU that this machine has or, without `present`, lacks. Start from zeros. */
static bool next_pmu(pfm_pmu_info_t *pmu, bool present)
{
	/* The library may be newer than its header, so PFM_PMU_MAX is no bound. */
	for (int id = (int)pmu->pmu + 1; id < 4 * PFM_PMU_MAX; id++)
		if (get_pmu(id, pmu) && pmu->is_present == present)
			return true;
	return false;
}

static bool get_event(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){ .size = sizeof(*info) };
	return index >= 0 && pfm_get_event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

static bool get_pmu_of(int index, pfm_pmu_info_t *pmu)
{
	pfm_event_info_t info;
	return get_event(index, &info) && get_pmu(info.pmu, pmu);
}

const struct error *natives_why_no_cpu(void)
{
	static const struct error no_table = { REASON_CPU_UNKNOWN, 0,
					       "libpfm4 has no table for this CPU" };
	const struct error *failure = natives_start();

	for (pfm_pmu_info_t pmu = { 0 }; !failure && next_pmu(&pmu, true);)
		if (pmu.type == PFM_PMU_TYPE_CORE)
			return NULL;
	return failure ? failure : &no_table;
}

/* Returns the number of masks. */
static int visit_masks(const pfm_pmu_info_t *pmu, const pfm_event_info_t *info,
		       native_visitor *visit, void *context)
{
	char name[EVENT_NAME_SIZE];
	int count = 0;

	for (int i = 0; i < info->nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		if (pfm_get_event_attr_info(info->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s:%s", info->name, mask.name);
		visit(context, pmu->name, name, mask.desc);
		count++;
	}
	return count;
}

void natives_each(native_visitor *visit, void *context)
{
	pfm_event_info_t info;

	if (natives_start())
		return;
	for (pfm_pmu_info_t pmu = { 0 }; next_pmu(&pmu, true);)
		for (int i = pmu.first_event; get_event(i, &info); i = pfm_get_event_next(i))
			if (visit_masks(&pmu, &info, visit, context) == 0)
				visit(context, pmu.name, info.name, info.desc);
}

static void offer(void *context, const char *pmu, const char *name, const char *description UNUSED)
{
	struct nearest *nearest = context;
	char qualified[EVENT_NAME_SIZE];

	snprintf(qualified, sizeof(qualified), "%s::%s", pmu, name);
	nearest_offer(nearest, strstr(nearest->typed, "::") ? qualified : name);
}

static void offer_events(struct nearest *nearest, bool present)
{
	pfm_event_info_t info;

	for (pfm_pmu_info_t pmu = { 0 }; next_pmu(&pmu, present);) {
		if (!present && pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int i = pmu.first_event; get_event(i, &info); i = pfm_get_event_next(i)) {
			offer(nearest, pmu.name, info.name, NULL);
			visit_masks(&pmu, &info, offer, nearest);
		}
	}
}

void natives_offer(struct nearest *nearest)
{
	if (natives_start())
		return;
	offer_events(nearest, true);
	if (nearest_is_likely(nearest))
		return;
	/* An event that cannot be counted here is worth naming only if it is what was meant. */
	struct nearest foreign = *nearest;
	offer_events(&foreign, false);
	if (nearest_is_likely(&foreign))
		*nearest = foreign;
}

/* Only the modifiers of sampling are dropped: period, freq and precise. */
static struct event_code code_of(const struct perf_event_attr *attr)
{
	return (struct event_code){
		.type = attr->type,
		.config = { attr->config, attr->config1, attr->config2 },
		.flags = (attr->exclude_user ? EVENT_NO_USER : 0) |
			 (attr->exclude_kernel ? EVENT_NO_KERNEL : 0) |
			 (attr->exclude_hv ? EVENT_NO_HYPERVISOR : 0) |
			 (attr->exclude_host ? EVENT_NO_HOST : 0) |
			 (attr->exclude_guest ? EVENT_NO_GUEST : 0) |
			 (attr->exclusive ? EVENT_EXCLUSIVE : 0),
	};
}

static bool find_elsewhere(const char *name, pfm_pmu_info_t *pmu)
{
	char qualified[2 * EVENT_NAME_SIZE];

	if (strstr(name, "::"))
		return get_pmu_of(pfm_find_event(name), pmu) && !pmu->is_present;
	for (*pmu = (pfm_pmu_info_t){ 0 }; next_pmu(pmu, false);) {
		snprintf(qualified, sizeof(qualified), "%s::%s", pmu->name, name);
		if (pfm_find_event(qualified) >= 0)
			return true;
	}
	return false;
}

static void keep_first(void *context, const char *pmu UNUSED, const char *name,
		       const char *description UNUSED)
{
	char *first = context;

	if (!*first)
		snprintf(first, EVENT_NAME_SIZE, "%s", name);
}

static void explain_failure(const char *name, int error, struct event *event)
{
	bool may_be_foreign = error == PFM_ERR_NOTFOUND || error == PFM_ERR_ATTR ||
			      error == PFM_SUCCESS || strstr(name, "::");
	const struct error *no_cpu = natives_why_no_cpu();
	pfm_event_info_t info;
	pfm_pmu_info_t pmu;

	if (may_be_foreign && find_elsewhere(name, &pmu)) {
		event_not_found(event, EVENT_ABSENT, no_cpu ? no_cpu->reason : REASON_NOT_SUPPORTED,
				"%s; it is an event of %s",
				no_cpu ? no_cpu->text : "this machine does not have it", pmu.desc);
	} else if (error == PFM_ERR_NOTFOUND) {
		event_not_found(event, EVENT_UNKNOWN, no_cpu ? no_cpu->reason : REASON_BAD_EVENT,
				"%s", no_cpu ? no_cpu->text : "");
	} else if (error == PFM_ERR_NOTSUPP || error == PFM_SUCCESS) {
		event_not_found(event, EVENT_ABSENT, REASON_NOT_SUPPORTED,
				"libpfm4 cannot encode it for this kernel");
	} else {
		event_malformed(event, "%s", pfm_strerror(error));
		int index = error == PFM_ERR_UMASK ? pfm_find_event(name) : -1;
		if (get_event(index, &info) && get_pmu(info.pmu, &pmu))
			visit_masks(&pmu, &info, keep_first, event->nearest);
	}
}

void natives_find(const char *name, struct event *event)
{
	struct perf_event_attr attr = { 0 };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	const struct error *failure = natives_start();
	pfm_pmu_info_t pmu;

	if (failure) {
		event_not_found(event, EVENT_UNCHECKED, failure->reason, "%s", failure->text);
		return;
	}
	int error = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT,
					      &encoding);
	/* Another CPU's code would open here, and count something else. */
	if (error == PFM_SUCCESS && get_pmu_of(encoding.idx, &pmu) && pmu.is_present)
		event_found(event, code_of(&attr));
	else
		explain_failure(name, error, event);
}

#else

static const struct error not_built = { REASON_WITHOUT_PFM, 0, "timem was built without libpfm4" };

const struct error *natives_start(void)
{
	return &not_built;
}

const struct error *natives_why_no_cpu(void)
{
	return &not_built;
}

void natives_find(const char *name UNUSED, struct event *event)
{
	event_not_found(event, EVENT_UNCHECKED, not_built.reason, "%s", not_built.text);
}

void natives_offer(struct nearest *nearest UNUSED)
{
}

void natives_each(native_visitor *visit UNUSED, void *context UNUSED)
{
}

#endif

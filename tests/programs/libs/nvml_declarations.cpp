// Compiles only if timem's declarations of NVML agree with NVIDIA's header. The test supplies
// calls.h, with a CALL for each row of the table of symbols in nvml.c.
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

// What nvml.h takes from the rest of timem.
#define TIMEM_BASE_ERROR_H
#include "programs/probe/nvml.h"

// What a caller must get right about an argument: its size, and that of what it points to.
template <class Type> constexpr std::size_t shape()
{
	using Target = std::remove_pointer_t<Type>;

	if constexpr (std::is_same_v<Target, nvml_device> || std::is_same_v<Target, nvmlDevice_st>)
		return 1 << 20;
	else if constexpr (std::is_void_v<Target> || std::is_same_v<Target, nvmlProcessInfo_t> ||
			   std::is_same_v<Target, nvmlProcessInfo_v1_t>)
		return 2 << 20;
	else if constexpr (std::is_pointer_v<Type>)
		return (4 << 20) + shape<Target>();
	else
		return sizeof(Type);
}

template <class Result, class... Arguments> constexpr auto shapes(Result (*)(Arguments...))
{
	return std::tuple{ shape<Result>(), shape<Arguments>()... };
}

#define CALL(name, member) \
	static_assert(shapes(&(name)) == shapes(std::decay_t<decltype(nvml{}.member)>{}), #name);
#include "calls.h"

#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs))
#define MEMBER(our_type, ours, their_type, theirs)                    \
	SAME(offsetof(our_type, ours), offsetof(their_type, theirs)); \
	SAME(sizeof(our_type::ours), sizeof(their_type::theirs))

SAME(NVML_OK, NVML_SUCCESS);
SAME(NVML_NOT_SUPPORTED, NVML_ERROR_NOT_SUPPORTED);
SAME(NVML_NO_PERMISSION, NVML_ERROR_NO_PERMISSION);
SAME(NVML_INSUFFICIENT_SIZE, NVML_ERROR_INSUFFICIENT_SIZE);
SAME(NVML_NO_DRIVER, NVML_ERROR_DRIVER_NOT_LOADED);
SAME(NVML_GPU_LOST, NVML_ERROR_GPU_IS_LOST);
SAME(NVML_VERSION_MISMATCH, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
SAME(NVML_NO_MEMORY, NVML_ERROR_MEMORY);
SAME(NVML_CORE_SENSOR, NVML_TEMPERATURE_GPU);
SAME(NVML_INSTANT_POWER_FIELD, NVML_FI_DEV_POWER_INSTANT);
SAME(NVML_UNSIGNED_INT_TYPE, NVML_VALUE_TYPE_UNSIGNED_INT);
SAME(NVML_MEMORY_V2, nvmlMemory_v2);
SAME(NVML_TEMPERATURE_V1, nvmlTemperature_v1);
SAME(NVML_VERSION_SIZE, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE);
SAME(NVML_ENTRY_SIZE, sizeof(nvmlProcessInfo_t));
SAME(NVML_ENTRY_SIZE_V1, sizeof(nvmlProcessInfo_v1_t));

MEMBER(nvml_pci, domain, nvmlPciInfo_t, domain);
MEMBER(nvml_pci, bus, nvmlPciInfo_t, bus);
MEMBER(nvml_pci, device, nvmlPciInfo_t, device);
MEMBER(nvml_pci, model, nvmlPciInfo_t, pciDeviceId);
MEMBER(nvml_memory, total, nvmlMemory_t, total);
MEMBER(nvml_memory, used, nvmlMemory_t, used);
MEMBER(nvml_memory_v2, version, nvmlMemory_v2_t, version);
MEMBER(nvml_memory_v2, total, nvmlMemory_v2_t, total);
MEMBER(nvml_memory_v2, used, nvmlMemory_v2_t, used);
MEMBER(nvml_utilization, gpu, nvmlUtilization_t, gpu);
MEMBER(nvml_temperature, version, nvmlTemperature_t, version);
MEMBER(nvml_temperature, sensor, nvmlTemperature_t, sensorType);
MEMBER(nvml_temperature, celsius, nvmlTemperature_t, temperature);
MEMBER(nvml_field, id, nvmlFieldValue_t, fieldId);
MEMBER(nvml_field, scope, nvmlFieldValue_t, scopeId);
MEMBER(nvml_field, type, nvmlFieldValue_t, valueType);
MEMBER(nvml_field, status, nvmlFieldValue_t, nvmlReturn);
MEMBER(nvml_field, value, nvmlFieldValue_t, value);
MEMBER(nvml_process, pid, nvmlProcessInfo_t, pid);
MEMBER(nvml_process, bytes, nvmlProcessInfo_t, usedGpuMemory);
MEMBER(nvml_process, pid, nvmlProcessInfo_v1_t, pid);
MEMBER(nvml_process, bytes, nvmlProcessInfo_v1_t, usedGpuMemory);

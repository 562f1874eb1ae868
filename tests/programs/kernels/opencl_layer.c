/* A user's own layer. It prints the flags of each queue that the program makes. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>
#include <stdio.h>

static const cl_icd_dispatch *next;

static cl_command_queue create_queue(cl_context context, cl_device_id device,
				     cl_command_queue_properties flags, cl_int *error)
{
	printf("queue with flags %lu\n", flags);
	return next->clCreateCommandQueue(context, device, flags, error);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
		      size_t *param_value_size_ret)
{
	if (param_value_size_ret)
		*param_value_size_ret = sizeof(cl_layer_api_version);
	if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version))
		return CL_INVALID_VALUE;
	*(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
	return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
		   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
	static const cl_icd_dispatch own = { .clCreateCommandQueue = create_queue };

	(void)num_entries;
	next = target_dispatch;
	*num_entries_ret = sizeof(own) / sizeof(void *);
	*layer_dispatch_ret = &own;
	return CL_SUCCESS;
}

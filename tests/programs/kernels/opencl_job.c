/* An OpenCL program that knows nothing of timem's table. Its first argument says what it does. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../modules/check.h"
#include "libpreload/timem.h"

#include <CL/cl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) CHECK((call) == CL_SUCCESS)
#define NO_EVENTS 0, NULL, NULL
#define ITEMS 64
#define BYTES 4096

static const char *source = "void spin(global float *x, int n) {"
			    "  float v = x[get_global_id(0)];"
			    "  for (int i = 0; i < n; i++) v = v * 0.999f + 1;"
			    "  x[get_global_id(0)] = v; }"
			    "kernel void heavy(global float *x, int n) { spin(x, 4 * n); }"
			    "kernel void light(global float *x, int n) { spin(x, n); }";

static cl_device_id device;
static cl_context context;
static cl_program program;
static cl_mem buffer;
static char host[BYTES];

static cl_mem new_buffer(void)
{
	return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, host, NULL);
}

static cl_kernel new_kernel(const char *name, int rounds)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);

	OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
	OK(clSetKernelArg(kernel, 1, sizeof(rounds), &rounds));
	return kernel;
}

static cl_command_queue new_queue(cl_command_queue_properties flags)
{
	return clCreateCommandQueue(context, device, flags, NULL);
}

static void launch(cl_command_queue queue, cl_kernel kernel, int times, cl_event *event)
{
	const size_t items = ITEMS;

	while (times-- > 0)
		OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, event));
}

static cl_ulong time_of(cl_event event, cl_profiling_info name)
{
	cl_ulong time;

	OK(clGetEventProfilingInfo(event, name, sizeof(time), &time, NULL));
	return time;
}

/* Prints each kernel's name, then the nanoseconds of each launch by the program's own events. */
static void timed(void)
{
	static const char *const names[] = { "heavy", "light" };
	cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
	cl_event events[50];

	for (int k = 0; k < 2; k++) {
		cl_kernel kernel = new_kernel(names[k], 500);
		for (int i = 0; i < 50; i++)
			launch(queue, kernel, 1, &events[i]);
		OK(clFinish(queue));
		printf("%s", names[k]);
		for (int i = 0; i < 50; i++)
			printf(" %lu", time_of(events[i], CL_PROFILING_COMMAND_END) -
					       time_of(events[i], CL_PROFILING_COMMAND_START));
		puts("");
	}
}

/* The kernels cannot start before their regions have ended. */
static void regions(void)
{
	cl_command_queue queue = new_queue(0);
	cl_kernel heavy = new_kernel("heavy", 500), light = new_kernel("light", 500);
	cl_event gate = clCreateUserEvent(context, NULL);

	OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
	launch(queue, light, 1, NULL);
	timem_push_region("solve");
	OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, host, NO_EVENTS));
	launch(queue, light, 2, NULL);
	timem_push_region("step");
	launch(queue, heavy, 3, NULL);
	timem_pop_region("step");
	timem_pause();
	launch(queue, heavy, 100, NULL);
	timem_resume();
	timem_pop_region("solve");
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(queue));
}

/* Each call moves another power of two, so that a sum shows which were counted. */
static void copies(void)
{
	cl_command_queue queue = new_queue(0);
	const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT8 };
	const cl_image_desc shape = { CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 8 };
	cl_mem other = new_buffer(), image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
	cl_mem second = clCreateImage(context, 0, &format, &shape, NULL, NULL);
	char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
	const size_t zero[3] = { 0 }, box[] = { 2, 2, 2 }, pixels[] = { 4, 2, 1 },
		     more[] = { 8, 2, 1 }, most[] = { 16, 2, 1 };
	const cl_uint colour[4] = { 0 };

	OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 1, host, NO_EVENTS));
	OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, zero, zero, box, 0, 0, 0, 0, host,
				    NO_EVENTS));
	OK(clEnqueueWriteImage(queue, image, CL_TRUE, zero, pixels, 0, 0, host, NO_EVENTS));
	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 2, host, NO_EVENTS));
	OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, box, 0, 0, 0, 0, host,
				   NO_EVENTS));
	OK(clEnqueueReadImage(queue, image, CL_TRUE, zero, more, 0, 0, host, NO_EVENTS));
	OK(clEnqueueCopyBuffer(queue, buffer, other, 0, 0, 4, NO_EVENTS));
	OK(clEnqueueCopyBufferRect(queue, buffer, other, zero, zero, box, 0, 0, 0, 0, NO_EVENTS));
	OK(clEnqueueCopyImage(queue, image, second, zero, zero, pixels, NO_EVENTS));
	OK(clEnqueueCopyImageToBuffer(queue, image, other, zero, more, 0, NO_EVENTS));
	OK(clEnqueueCopyBufferToImage(queue, other, image, 0, zero, most, NO_EVENTS));
	OK(clEnqueueFillBuffer(queue, buffer, colour, 1, 0, 16, NO_EVENTS));
	OK(clEnqueueFillImage(queue, image, colour, zero, pixels, NO_EVENTS));
	OK(clEnqueueSVMMemFill(queue, shared, colour, 1, 256, NO_EVENTS));
	OK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, 512, NO_EVENTS));
	OK(clEnqueueTask(queue, new_kernel("light", 1), NO_EVENTS));
	CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, BYTES, 1024, host, NO_EVENTS) ==
	      CL_INVALID_VALUE);
	OK(clFinish(queue));
}

static void describe(cl_command_queue queue)
{
	cl_ulong flags, list[8], time;
	cl_event event;
	size_t size = 0;

	OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof(flags), &flags, NULL));
	OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof(list), list, &size));
	printf("flags %lu, list", flags);
	for (size_t i = 0; i < size / sizeof(*list); i++)
		printf(" %lu", list[i]);
	launch(queue, new_kernel("light", 1), 1, &event);
	OK(clWaitForEvents(1, &event));
	printf(", small %d, times %d\n",
	       clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 1, &flags, NULL),
	       clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(time), &time, NULL));
	OK(clReleaseEvent(event));
	OK(clReleaseCommandQueue(queue));
}

/* Prints what it can find out about queues that were made in each way. */
static void queues(void)
{
	const cl_queue_properties lists[][3] = {
		{ 0 },
		{ CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE },
		{ CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE },
	};
	const cl_queue_properties wrong[] = { 12345, 1, 0 };
	cl_int error;

	describe(new_queue(0));
	describe(new_queue(CL_QUEUE_PROFILING_ENABLE));
	describe(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
	for (int i = 0; i < 3; i++)
		describe(clCreateCommandQueueWithProperties(context, device, lists[i], NULL));
	CHECK(!clCreateCommandQueueWithProperties(context, device, wrong, &error));
	printf("%d\n", error);
}

static void *launch_many(void *count)
{
	cl_command_queue queue = new_queue(0);

	launch(queue, new_kernel("light", 1), (int)strtol(count, NULL, 10), NULL);
	OK(clFinish(queue));
	return NULL;
}

static void threads(char *count)
{
	pthread_t others[3];

	for (int i = 0; i < 3; i++)
		CHECK(pthread_create(&others[i], NULL, launch_many, count) == 0);
	launch_many(count);
	for (int i = 0; i < 3; i++)
		pthread_join(others[i], NULL);
}

/* Ten kernels finish, and five never start. */
static void unfinished(void)
{
	cl_command_queue queue = new_queue(0);
	cl_event gate = clCreateUserEvent(context, NULL);

	launch(queue, new_kernel("heavy", 500), 10, NULL);
	/* By the time that a later command has ended, their callbacks have run. */
	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, host, NO_EVENTS));
	OK(clFinish(queue));
	OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
	launch(queue, new_kernel("light", 1), 5, NULL);
}

int main(int argc, char **argv)
{
	cl_platform_id platform;

	CHECK(argc > 1);
	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
	buffer = new_buffer();

	if (strcmp(argv[1], "timed") == 0)
		timed();
	else if (strcmp(argv[1], "regions") == 0)
		regions();
	else if (strcmp(argv[1], "copies") == 0)
		copies();
	else if (strcmp(argv[1], "queues") == 0)
		queues();
	else if (strcmp(argv[1], "threads") == 0)
		threads(argv[2]);
	else if (strcmp(argv[1], "many") == 0)
		launch_many(argv[2]);
	else
		unfinished();
	if (strcmp(argv[1], "killed") == 0)
		raise(SIGKILL);
	return 0;
}

// Marks ranges with NVTX's real headers. The argument chooses a scenario.
#include "check.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include <nvtx3/nvtx3.hpp>

#include "libpreload/timem.h"
#include "roctx.h"

struct library {
	static constexpr char const *name{ "lib" };
};

// Each unit is 20 ms of this thread's CPU time, and 200 page faults.
static void work(int units)
{
	size_t page = sysconf(_SC_PAGESIZE), size = 200 * units * page;
	auto *memory = (volatile char *)mmap(nullptr, size, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	auto cpu_ms = [] {
		timespec now;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
		return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
	};
	double end = cpu_ms() + 20 * units;

	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
	while (cpu_ms() < end)
		;
}

static nvtxEventAttributes_t with_text(int type, const void *text)
{
	nvtxEventAttributes_t attributes = {};

	attributes.version = NVTX_VERSION;
	attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
	attributes.messageType = type;
	attributes.message.ascii = (const char *)text;
	return attributes;
}

static void names()
{
	nvtxDomainHandle_t domain = nvtxDomainCreateW(L"d\u00f6main");
	auto narrow = with_text(NVTX_MESSAGE_TYPE_ASCII, "narrow");
	auto wide = with_text(NVTX_MESSAGE_TYPE_UNICODE, L"w\u00efde \u20ac\U0001f600");
	auto registered = with_text(NVTX_MESSAGE_TYPE_REGISTERED,
				    nvtxDomainRegisterStringA(domain, std::string("kept").c_str()));
	auto registered_wide = with_text(NVTX_MESSAGE_TYPE_REGISTERED,
					 nvtxDomainRegisterStringW(nullptr, L"kept \u00e9"));
	auto nameless = with_text(NVTX_MESSAGE_UNKNOWN, nullptr);

	printf("%d\n", nvtxRangePushA("outer"));
	nvtxMarkA("a mark");
	for (auto *attributes : { &narrow, &wide, &registered_wide, &nameless }) {
		nvtxRangePushEx(attributes);
		nvtxRangePop();
	}
	nvtxDomainRangePushEx(domain, &registered);
	nvtxDomainRangePop(nvtxDomainCreateA("d\u00f6main"));
	for (int i = 0; i < 3; i++) {
		nvtx3::scoped_range_in<library> range{ "scoped" };
		work(1);
	}
	printf("%d\n", nvtxRangePop());
	nvtxRangePushW(std::wstring(2000, L'\u20ac').c_str());
	nvtxRangePop();
	nvtxRangeEnd(nvtxRangeStartW(L"started \u00e9"));
	nvtxRangeEnd(nvtxRangeStartEx(&narrow));
	nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &registered));
	nvtxDomainDestroy(domain);
}

static void overlaps()
{
	nvtxDomainHandle_t domain = nvtxDomainCreateA("lib");
	auto second = with_text(NVTX_MESSAGE_TYPE_ASCII, "second");
	nvtxRangeId_t handed_over;

	nvtxRangePushA("first");
	work(1);
	nvtxDomainRangePushEx(domain, &second);
	work(2);
	nvtxRangePop();
	work(3);
	nvtxDomainRangePop(domain);

	nvtxRangeId_t early = nvtxRangeStartA("early");
	work(1);
	uint64_t late = roctxRangeStartA("late");
	work(2);
	nvtxRangeEnd(early);
	work(3);
	roctxRangeStop(late);
	nvtxRangeEnd(early);
	nvtxRangeEnd(0);

	std::thread([&] {
		handed_over = nvtxRangeStartA("handed over");
		work(2);
	}).join();
	work(1);
	nvtxRangeEnd(handed_over);
}

static void roctx()
{
	printf("%d", roctxRangePushA("outer"));
	printf(" %d", roctxRangePushA("inner"));
	nvtxRangePushA("of nvtx");
	work(1);
	nvtxRangePop();
	printf(" %d", roctxRangePop());
	printf(" %d", roctxRangePop());
	printf(" %d\n", roctxRangePop());
}

// A worker stays in its range and calls nothing, while the main thread pauses and resumes.
static void switches(void (*stop)(), void (*start)())
{
	std::atomic<int> asked{ 0 }, done{ -1 };
	auto step = [&](int units) {
		asked = units;
		work(units);
		while (done != units)
			usleep(100);
	};
	std::thread worker([&] {
		nvtxRangePushA("worker");
		for (done = 0; asked >= 0; usleep(100))
			if (int units = asked; units > done)
				work(units), done = units;
		nvtxRangePop();
	});

	while (done != 0)
		usleep(100);
	nvtxRangeId_t loose = nvtxRangeStartA("loose");
	nvtxRangePushA("main");
	step(1);
	stop();
	stop();
	nvtxRangePushA("hidden");
	step(2);
	nvtxRangePop();
	start();
	step(4);
	nvtxRangePop();
	nvtxRangeEnd(loose);
	asked = -1;
	worker.join();
}

static void killed()
{
	nvtxRangePushA("pushed");
	nvtxRangeStartA("started");
	work(2);
	raise(SIGKILL);
}

static void replaced()
{
	nvtxRangeStartA("started");
	work(1);
	execlp("sleep", "sleep", "0.3", nullptr);
}

static void crowded()
{
	nvtxRangeId_t ids[1030];

	for (int round = 0; round < 20; round++) {
		for (auto &id : ids)
			id = nvtxRangeStartA("request");
		for (auto id : ids)
			nvtxRangeEnd(id);
	}
	nvtxRangePushA("parent");
	ids[0] = nvtxRangeStartA("of the parent");
	if (fork() == 0) {
		nvtxRangeEnd(ids[0]);
		nvtxRangePop();
		nvtxRangeEnd(nvtxRangeStartA("of the child"));
		exit(0);
	}
	wait(nullptr);
	nvtxRangeEnd(ids[0]);
	nvtxRangePop();
}

int main(int argc, char **argv)
{
	const struct {
		const char *name;
		void (*run)();
	} scenarios[] = {
		{ "names", names },
		{ "overlaps", overlaps },
		{ "roctx", roctx },
		{ "killed", killed },
		{ "replaced", replaced },
		{ "crowded", crowded },
		{ "roctx-pause",
		  [] { switches([] { roctxProfilerPause(0); }, [] { roctxProfilerResume(0); }); } },
		{ "thread-pause",
		  [] {
			  switches([] { roctxProfilerPause(gettid()); },
				   [] { roctxProfilerResume(gettid()); });
		  } },
		{ "cuda-stop",
		  [] { switches([] { cudaProfilerStop(); }, [] { cudaProfilerStart(); }); } },
		{ "timem-resume", [] { switches([] {}, [] { timem_resume(); }); } },
	};

	for (auto &scenario : scenarios)
		if (argc > 1 && strcmp(argv[1], scenario.name) == 0)
			return scenario.run(), 0;
	CHECK(!"a known scenario");
}

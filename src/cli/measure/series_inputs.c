#include "config.h"

#include "cli/measure/series_inputs.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_DESCRIPTORS 1024

static bool holds_bytes(int fd)
{
	int count = 0;

	return ioctl(fd, FIONREAD, &count) == 0 && count > 0;
}

static bool has_lost_its_writer(int fd)
{
	struct pollfd input = { .fd = fd, .events = POLLRDHUP };

	return poll(&input, 1, 0) == 1 && input.revents & (POLLHUP | POLLRDHUP);
}

void series_inputs_find(struct series_inputs *inputs)
{
	struct stat file;

	for (int fd = 0; fd < MOST_DESCRIPTORS; fd += fd == STDIN_FILENO ? 3 : 1) {
		if (fcntl(fd, F_GETFD) != 0 || fstat(fd, &file) < 0)
			continue;
		int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
		/* That of <(...) may be slow to fill. */
		bool is_coming =
			fd != STDIN_FILENO && S_ISFIFO(file.st_mode) && !has_lost_its_writer(fd);
		struct series_input input = { fd, lseek(fd, 0, SEEK_CUR),
					      .was_full = holds_bytes(fd) || is_coming };
		if (mode == O_RDWR && fd != STDIN_FILENO)
			input.written = file.st_mtim;
		input.size = file.st_size;
		if (mode != O_WRONLY &&
		    (input.start >= 0 || S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)))
			APPEND(inputs->list, inputs->count, input);
	}
}

/* To rewind a log would have each run write over the last. */
static bool has_been_written(const struct series_input *input)
{
	struct stat file;

	return input->written.tv_sec != 0 && fstat(input->fd, &file) == 0 &&
	       (memcmp(&file.st_mtim, &input->written, sizeof(file.st_mtim)) != 0 ||
		file.st_size != input->size);
}

void series_inputs_rewind(struct series_inputs *inputs)
{
	for (struct series_input *input = inputs->list; input < inputs->list + inputs->count;
	     input++)
		if (input->start >= 0 && !has_been_written(input))
			lseek(input->fd, input->start, SEEK_SET);
		else if (input->start < 0)
			input->is_drained =
				has_lost_its_writer(input->fd) && !holds_bytes(input->fd);
}

/* Launchers give every rank a pipe, which is empty as a rule. */
void series_inputs_judge(struct series_inputs *inputs, bool has_read_less)
{
	for (struct series_input *input = inputs->list; input < inputs->list + inputs->count;
	     input++)
		input->was_taken |= input->is_drained && (input->was_full || has_read_less);
}

void series_inputs_warn(const struct series_inputs *inputs, struct record *record)
{
	const struct series_input *taken = NULL;

	/* An empty stdin says least about why the runs read less. */
	for (size_t i = 0; i < inputs->count; i++)
		if (inputs->list[i].was_taken && !(taken && taken->was_full))
			taken = &inputs->list[i];
	if (taken && taken->fd == STDIN_FILENO)
		record_warn(record, SERIES_NOTE, REASON_INPUT_USED_UP,
			    "stdin is a pipe, and later runs found it empty; give a file with <");
	else if (taken)
		record_warn(
			record, SERIES_NOTE, REASON_INPUT_USED_UP,
			"/dev/fd/%d is a pipe, and later runs found it empty; give a file, or put "
			"the <(...) inside -s '...'",
			taken->fd);
}

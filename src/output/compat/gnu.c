#include "config.h"

#include "output/compat/gnu.h"

#include "base/signame.h"
#include "base/units.h"
#include "record/figure.h"

#include <inttypes.h>
#include <unistd.h>

const char gnu_default_format[] = "%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata "
				  "%Mmaxresident)k\n"
				  "%Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps";

const char gnu_portable_format[] = "real %e\nuser %U\nsys %S";

const char gnu_verbose_format[] = "\tCommand being timed: \"%C\"\n"
				  "\tUser time (seconds): %U\n"
				  "\tSystem time (seconds): %S\n"
				  "\tPercent of CPU this job got: %P\n"
				  "\tElapsed (wall clock) time (h:mm:ss or m:ss): %E\n"
				  "\tAverage shared text size (kbytes): %X\n"
				  "\tAverage unshared data size (kbytes): %D\n"
				  "\tAverage stack size (kbytes): %p\n"
				  "\tAverage total size (kbytes): %K\n"
				  "\tMaximum resident set size (kbytes): %M\n"
				  "\tAverage resident set size (kbytes): %t\n"
				  "\tMajor (requiring I/O) page faults: %F\n"
				  "\tMinor (reclaiming a frame) page faults: %R\n"
				  "\tVoluntary context switches: %w\n"
				  "\tInvoluntary context switches: %c\n"
				  "\tSwaps: %W\n"
				  "\tFile system inputs: %I\n"
				  "\tFile system outputs: %O\n"
				  "\tSocket messages sent: %s\n"
				  "\tSocket messages received: %r\n"
				  "\tSignals delivered: %k\n"
				  "\tPage size (bytes): %Z\n"
				  "\tExit status: %x";

/* Letters that print a metric in whole units. */
static const struct {
	char letter;
	enum metric metric;
	uint64_t unit;
} counts[] = {
	{ 'M', METRIC_MAX_RSS, KIB },
	{ 'F', METRIC_MAJOR_FAULTS, 1 },
	{ 'R', METRIC_MINOR_FAULTS, 1 },
	{ 'w', METRIC_VOLUNTARY_SWITCHES, 1 },
	{ 'c', METRIC_INVOLUNTARY_SWITCHES, 1 },
	{ 'I', METRIC_DISK_READ, 512 },
	{ 'O', METRIC_DISK_WRITTEN, 512 },
};

#define USAGE_LETTERS "USPMFRwcIO"
/* Figures that Linux does not keep. GNU time prints 0 for them, and its readers expect a number. */
#define ZERO_LETTERS "XDpKtWrsk"

struct token {
	enum {
		TOKEN_TEXT,
		TOKEN_ESCAPE,
		TOKEN_LETTER,
		TOKEN_EXIT,
		TOKEN_NAME
	} kind;
	char letter; /* NUL if the format ends too soon */
	char name[COUNTER_NAME_SIZE];
};

static char take_char(const char **cursor)
{
	return **cursor ? *(*cursor)++ : '\0';
}

/* Anything but a name in braces stays the "?{" that GNU time makes of it. */
static bool take_name(const char **cursor, struct token *token)
{
	size_t len = strcspn(*cursor, "{}%\\ \t\n");

	if ((*cursor)[len] != '}' || len == 0 || len >= sizeof(token->name))
		return false;
	memcpy(token->name, *cursor, len);
	token->name[len] = '\0';
	*cursor += len + 1;
	return true;
}

static bool next_token(const char **cursor, struct token *token)
{
	char first = take_char(cursor);

	token->kind = first == '%' ? TOKEN_LETTER : first == '\\' ? TOKEN_ESCAPE : TOKEN_TEXT;
	token->letter = token->kind == TOKEN_TEXT ? first : take_char(cursor);
	if (token->kind == TOKEN_LETTER && token->letter == 'T') {
		token->kind = TOKEN_EXIT;
		token->letter = take_char(cursor);
	} else if (token->kind == TOKEN_LETTER && token->letter == '{' &&
		   take_name(cursor, token)) {
		token->kind = TOKEN_NAME;
	}
	return first != '\0';
}

static void add_unknown(struct buf *out, const char *prefix, char letter)
{
	buf_puts(out, prefix);
	if (letter)
		buf_putc(out, letter);
}

static void add_escape(struct buf *out, char letter)
{
	if (letter == 't' || letter == 'n')
		buf_putc(out, letter == 't' ? '\t' : '\n');
	else if (letter == '\\')
		buf_putc(out, '\\');
	else
		add_unknown(out, "?\\", letter);
}

static void add_elapsed(struct buf *out, const struct record *record)
{
	uint64_t centis = record_whole(record, METRIC_WALL, 1e6) / 10000, seconds = centis / 100;

	if (seconds >= 3600)
		buf_printf(out, "%" PRIu64 ":%02d:%02d", seconds / 3600, (int)(seconds / 60 % 60),
			   (int)(seconds % 60));
	else
		buf_printf(out, "%d:%02d.%02d", (int)(seconds / 60), (int)(seconds % 60),
			   (int)(centis % 100));
}

static void add_seconds(struct buf *out, const struct record *record, enum metric metric)
{
	uint64_t centis = record_whole(record, metric, 1e6) / 10000;
	buf_printf(out, "%" PRIu64 ".%02d", centis / 100, (int)(centis % 100));
}

static void add_percent(struct buf *out, const struct record *record)
{
	uint64_t wall = record_whole(record, METRIC_WALL, 1e6);
	uint64_t step = wall >= 1000 ? 1000 : 1;
	uint64_t cpu = record_whole(record, METRIC_USER, 1e6) / step +
		       record_whole(record, METRIC_SYS, 1e6) / step;

	if (wall == 0)
		buf_puts(out, "?%");
	else
		buf_printf(out, "%" PRIu64 "%%", cpu * 100 / (wall / step));
}

static void add_count(struct buf *out, char letter, const struct record *record)
{
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		if (counts[i].letter == letter) {
			buf_printf(out, "%" PRIu64,
				   record_whole(record, counts[i].metric, 1) / counts[i].unit);
			return;
		}
	}
	if (letter && strchr(ZERO_LETTERS, letter))
		buf_putc(out, '0');
	else
		add_unknown(out, "?", letter);
}

static void add_letter(struct buf *out, char letter, const struct record *record)
{
	switch (letter) {
	case 'e':
		add_seconds(out, record, METRIC_WALL);
		break;
	case 'U':
		add_seconds(out, record, METRIC_USER);
		break;
	case 'S':
		add_seconds(out, record, METRIC_SYS);
		break;
	case 'E':
		add_elapsed(out, record);
		break;
	case 'P':
		add_percent(out, record);
		break;
	case 'C':
		buf_join(out, record->command);
		break;
	case 'x':
		buf_printf(out, "%d", MAX(record->exit.code, 0));
		break;
	case 'Z':
		buf_printf(out, "%ld", sysconf(_SC_PAGESIZE));
		break;
	case '%':
		buf_putc(out, '%');
		break;
	default:
		add_count(out, letter, record);
	}
}

static void add_exit(struct buf *out, char letter, const struct exit_info *exit_info)
{
	switch (letter) {
	case 't':
		buf_puts(out, exit_info->signal ? "signalled" : "normal");
		break;
	case 'x':
		if (exit_info->code >= 0)
			buf_printf(out, "%d", exit_info->code);
		break;
	case 'o':
		if (exit_info->code == 0)
			buf_puts(out, "ok");
		break;
	case 'n':
		if (exit_info->signal)
			buf_printf(out, "%d", exit_info->signal);
		break;
	case 's':
		if (exit_info->signal)
			buf_puts(out, signame_of(exit_info->signal).text);
		break;
	default:
		buf_puts(out, letter ? "T?=unknown" : "T=missing letter");
	}
}

static void add_named(struct buf *out, const char *name, const struct record *record)
{
	int number = figure_find(record, name);
	struct figure figure =
		number >= 0 ? figure_at(record, number) : (struct figure){ .value = UNMEASURED };
	int decimals = unit_decimals(figure.unit);

	buf_puts(out, measured(figure.value) ? units_plain(figure.value, decimals).text : "null");
}

void gnu_report(struct buf *out, const char *format, const struct record *record)
{
	struct token token;

	while (next_token(&format, &token)) {
		switch (token.kind) {
		case TOKEN_TEXT:
			buf_putc(out, token.letter);
			break;
		case TOKEN_ESCAPE:
			add_escape(out, token.letter);
			break;
		case TOKEN_LETTER:
			add_letter(out, token.letter, record);
			break;
		case TOKEN_EXIT:
			add_exit(out, token.letter, &record->exit);
			break;
		case TOKEN_NAME:
			add_named(out, token.name, record);
			break;
		}
	}
	buf_putc(out, '\n');
}

void gnu_status_line(struct buf *out, const struct record *record)
{
	const struct exit_info *exit_info = &record->exit;

	if (exit_info->timed_out)
		buf_printf(out, "Command timed out after %s\n",
			   units_seconds(exit_info->timeout_s).text);
	if (exit_info->signal)
		buf_printf(out, "Command terminated by signal %d\n", exit_info->signal);
	else if (exit_info->code > 0)
		buf_printf(out, "Command exited with non-zero status %d\n", exit_info->code);
}

unsigned gnu_format_needs(const char *format, void (*event)(void *context, const char *name),
			  void *context)
{
	struct token token;
	unsigned needs = NEED_NOTHING;

	while (next_token(&format, &token)) {
		if (token.kind == TOKEN_LETTER && token.letter &&
		    strchr(USAGE_LETTERS, token.letter))
			needs |= NEED_USAGE;
		if (token.kind != TOKEN_NAME)
			continue;
		int metric = metric_find(token.name);
		needs |= metric >= 0 ? metric_info[metric].needs : NEED_COUNTERS;
		if (metric < 0)
			event(context, token.name);
	}
	return needs;
}

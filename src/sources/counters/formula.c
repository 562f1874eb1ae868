#include "config.h"

#include "sources/counters/formula.h"

#include "abi/events.h"
#include "base/scan.h"
#include "base/units.h"
#include "record/metric.h"

struct stack_machine {
	const double *terms; /* NULL when only the form is checked */
	size_t term_count;
	uint64_t hertz;
	double stack[EVENT_FORMULA_SIZE / 2];
	size_t depth;
};

static double operate(char sign, double left, double right)
{
	switch (sign) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	default:
		return right != 0 ? left / right : UNMEASURED;
	}
}

static bool step(struct stack_machine *m, const char *token)
{
	uint64_t index;
	double value;

	if (token[1] == '\0' && strchr("+-*/", token[0])) {
		if (m->depth < 2)
			return false;
		m->depth -= 2;
		value = operate(token[0], m->stack[m->depth], m->stack[m->depth + 1]);
	} else if (token[0] == 'N') {
		if (!scan_whole_number(token + 1, &index) || index >= m->term_count)
			return false;
		value = m->terms ? m->terms[index] : 0;
	} else if (same(token, "#")) {
		value = m->hertz ? (double)m->hertz : UNMEASURED;
	} else if (!units_parse_number(token, &value)) {
		return false;
	}
	m->stack[m->depth++] = value;
	return true;
}

static bool evaluate(struct stack_machine *m, const char *formula)
{
	/* A token and its bar take two bytes at least, so whatever fits here fits the stack. */
	char text[EVENT_FORMULA_SIZE], *position = NULL;
	size_t len = strlen(formula);

	if (len >= sizeof(text))
		return false;
	memcpy(text, formula, len + 1);
	for (char *token = strtok_r(text, "| ", &position); token;
	     token = strtok_r(NULL, "| ", &position))
		if (!step(m, token))
			return false;
	return m->depth == 1;
}

bool formula_is_valid(const char *formula, size_t term_count)
{
	struct stack_machine m = { .term_count = term_count };
	return evaluate(&m, formula);
}

double formula_value(const char *formula, const double *terms, size_t term_count, uint64_t hertz)
{
	struct stack_machine m = { .terms = terms, .term_count = term_count, .hertz = hertz };

	if (!evaluate(&m, formula) || !isfinite(m.stack[0]))
		return UNMEASURED;
	return MAX(m.stack[0], 0);
}

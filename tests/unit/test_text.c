#include "config.h"

#include "base/json.h"
#include "base/md5.h"
#include "base/quote.h"
#include "base/signame.h"
#include "unit.h"

#include <math.h>
#include <signal.h>

TEST(md5_at_the_edges_of_a_block)
{
	/* Digests of so many letters "a". */
	static const struct {
		size_t len;
		const char *digest;
	} cases[] = {
		{ 0, "d41d8cd98f00b204e9800998ecf8427e" },
		{ 1, "0cc175b9c0f1b6a831c399e269772661" },
		{ 55, "ef1772b6dff9a122358552954ad0df65" },
		{ 56, "3b0c8ac703f828b04c6c197006d17218" },
		{ 63, "b06521f39153d618550606be297466d5" },
		{ 64, "014842d480b571495a4a0363793f7367" },
		{ 65, "c743a45e0d2e6a95cb859adae0248435" },
		{ 200, "887f30b43b2867f4a9accceee7d16e6c" },
	};
	char text[200];

	memset(text, 'a', sizeof(text));
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buf out = { 0 };
		md5_hex(&out, text, cases[i].len);
		assert_string_equal(out.data, cases[i].digest);
		buf_free(&out);
	}
}

TEST(malformed_utf8)
{
	static const char *const cases[] = { "\x80",
					     "\xc0\x80",
					     "\xc3",
					     "\xe0\x80\x80",
					     "\xed\xa0\x80",
					     "\xf4\x90\x80\x80",
					     "\xf8\x88\x80\x80\x80" };

	assert_true(utf8_valid("a\xc3\xa9\xe2\x82\xac\xf4\x8f\xbf\xbf"));
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_false(utf8_valid(cases[i]));
}

TEST(json_layouts)
{
	static const char *const expected[] = {
		"{\"a\":[1.5,null],\"b\":{},\"c\":2.0}\n",
		"{\n  \"a\": [1.5, null],\n  \"b\": {},\n  \"c\": 2.0\n}\n",
	};

	for (int spread = 0; spread <= 1; spread++) {
		struct buf out = { 0 };
		struct json j = { .out = &out, .spread = spread };
		json_begin_object(&j, NULL);
		json_begin_array(&j, "a");
		json_number(&j, NULL, 1.5, 6);
		json_number(&j, NULL, INFINITY, 6);
		json_end_array(&j);
		json_begin_object(&j, "b");
		json_end_object(&j);
		json_pointed(&j, "c", 2, 6);
		json_end_object(&j);
		assert_string_equal(out.data, expected[spread]);
		buf_free(&out);
	}
}

TEST(every_signal_name_reads_back)
{
	for (int number = 1; number <= SIGRTMAX; number++)
		assert_int_equal(signame_parse(signame_of(number).text), number);
	assert_int_equal(signame_parse("sigterm"), SIGTERM);
	assert_int_equal(signame_parse("TERMINATE"), -1);
	assert_int_equal(signame_parse("999"), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(md5_at_the_edges_of_a_block),
		cmocka_unit_test(malformed_utf8),
		cmocka_unit_test(json_layouts),
		cmocka_unit_test(every_signal_name_reads_back),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "config.h"

#include "base/clock.h"
#include "base/units.h"
#include "unit.h"

TEST(durations_as_people_type_them)
{
	static const struct {
		const char *text;
		double seconds;
	} cases[] = {
		{ "90", 90 },
		{ "90s", 90 },
		{ "1m30s", 90 },
		{ "1 min 30 sec", 90 },
		{ " 1.5M ", 90 },
		{ "500ms", 0.5 },
		{ ".5", 0.5 },
		{ "1e-6", 1e-6 },
		{ "250us", 250e-6 },
		{ "0", 0 },
		{ "1:30", 90 },
		{ "1:30:00", 5400 },
		{ "0:00.25", 0.25 },
		{ "48:00:00", 172800 },
		{ "2 Hours", 7200 },
		{ "1d2h", 93600 },
		{ "2-12:00:00", 216000 },
		{ "1-00:30", 88200 },
	};
	int64_t ns;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		if (!units_parse_duration(cases[i].text, &ns))
			fail_msg("refused '%s'", cases[i].text);
		assert_close(to_seconds(ns), cases[i].seconds, 1e-9);
	}
}

TEST(what_is_no_duration)
{
	static const char *const cases[] = {
		"",     " ",    "soon", "-1",      "+1", "1,5",  "0x10",  "inf",
		"nan",  "1e30", "s",    ".",       "1x", "1m30", "30s1m", "1s1s",
		"1:60", "1:",   ":1",   "1:2:3:4", "1-", "2-12", "1 2",   "999999999d",
	};
	int64_t ns;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (units_parse_duration(cases[i], &ns))
			fail_msg("took '%s'", cases[i]);
}

TEST(sizes_as_people_type_them)
{
	static const struct {
		const char *text;
		double bytes;
	} cases[] = {
		{ "512", 512 },         { "512 B", 512 },      { "3 bytes", 3 },
		{ "50M", 50 * MIB },    { "2G", 2 * GIB },     { "2GiB", 2 * GIB },
		{ " 2 gb ", 2 * GIB },  { "1.5g", 1.5 * GIB }, { "1.5 GiB", 1.5 * GIB },
		{ "512Mi", 512 * MIB }, { ".5k", 512 },        { "1e3", 1000 },
		{ "1T", 1024.0 * GIB },
	};
	static const char *const refused[] = { "",      "G",  "-1", "1,5G", "1GG", "1iB",
					       "1 G B", "1X", "1s", "nan",  "1G1M" };
	double bytes;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (!units_parse_size(cases[i].text, &bytes) || bytes != cases[i].bytes)
			fail_msg("misread '%s'", cases[i].text);
	for (size_t i = 0; i < COUNT_OF(refused); i++)
		if (units_parse_size(refused[i], &bytes))
			fail_msg("took '%s'", refused[i]);
}

TEST(counts_and_energies_are_in_powers_of_1000)
{
	double value;

	assert_true(units_parse_si("1.5k", "", &value) && value == 1500);
	assert_true(units_parse_si("2 MJ", "J", &value) && value == 2e6);
	assert_true(units_parse_si("350 %", "%", &value) && value == 350);
	assert_false(units_parse_si("2mJ", "J", &value));
	assert_false(units_parse_si("2kW", "J", &value));
}

TEST(printed_times_read_back)
{
	uint64_t seed = 1;
	int64_t ns;

	for (int i = 0; i < 10000; i++) {
		double seconds = (1 + seeded_random(&seed) % 1000000) / 1e3 *
				 (1U << seeded_random(&seed) % 14);
		assert_true(units_parse_duration(units_seconds(seconds).text, &ns));
		assert_close(to_seconds(ns), seconds, seconds * 0.006);
	}
}

TEST(quantities)
{
	assert_string_equal(units_seconds(0.005).text, "5.00 ms");
	assert_string_equal(units_seconds(0.99996).text, "1.00 s");
	assert_string_equal(units_seconds(12.414).text, "12.41 s");
	assert_string_equal(units_seconds(754.25).text, "12m34.2s");
	assert_string_equal(units_seconds(10925).text, "3h02m05s");
	assert_string_equal(units_bytes(1023).text, "1023 B");
	assert_string_equal(units_bytes(812.4 * MIB).text, "812.4 MiB");
	assert_string_equal(units_bytes(GIB - 1).text, "1.0 GiB");
	assert_string_equal(units_si(152.3e9, "").text, "152.3 G");
	assert_string_equal(units_si(2630, "J").text, "2.63 kJ");
	assert_string_equal(units_si(212, "W").text, "212 W");
	assert_string_equal(units_plain(100, 6).text, "100");
	assert_string_equal(units_plain(100, 0).text, "100");
	assert_string_equal(units_plain(0.0000104, 6).text, "0.00001");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_as_people_type_them),
		cmocka_unit_test(what_is_no_duration),
		cmocka_unit_test(sizes_as_people_type_them),
		cmocka_unit_test(counts_and_energies_are_in_powers_of_1000),
		cmocka_unit_test(printed_times_read_back),
		cmocka_unit_test(quantities),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

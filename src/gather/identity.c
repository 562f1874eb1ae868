#include "config.h"

#include "gather/identity.h"

#include "base/clock.h"
#include "base/md5.h"
#include "cluster/launcher.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

void identity_find(struct identity *identity)
{
	struct rank_place place = launcher_find_place();
	struct buf key = { 0 }, digest = { 0 };

	*identity = (struct identity){ .rank = place.rank,
				       .size = place.size,
				       .local_size = place.local_size };
	gethostname(identity->host, sizeof(identity->host) - 1);
	for (char *c = identity->host; *c; c++)
		*c = isalnum((unsigned char)*c) || strchr("-.", *c) ? *c : '_';
	if (place.size > 1)
		launcher_name_launch(&key, &place);
	else
		buf_printf(&key, "%s %d %lld", identity->host, getpid(),
			   (long long)clock_read(CLOCK_REALTIME));
	md5_hex(&digest, buf_text(&key), key.len);
	snprintf(identity->launch, sizeof(identity->launch), "%s", buf_text(&digest));
	buf_free(&digest);
	buf_free(&key);
}

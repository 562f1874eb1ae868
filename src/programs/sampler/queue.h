/*
 * The job's events in the order of their times. A ring holds only 70 to 150 ms of samples, and a
 * large library can take longer to read. So a second thread drains the feed whenever the first is
 * late.
 */
#ifndef TIMEM_SAMPLER_QUEUE_H
#define TIMEM_SAMPLER_QUEUE_H

#include "programs/sampler/feed.h"

void queue_start(const struct feed *feed);

typedef void event_handler(const struct sample_event *event, const unsigned char *bytes);
void queue_handle_events(event_handler *handle);

/* For feeds. Copies the event and its bytes. */
void queue_add(struct buf *queue, const struct sample_event *event, const void *bytes);

#endif

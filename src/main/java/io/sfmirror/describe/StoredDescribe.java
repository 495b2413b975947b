package io.sfmirror.describe;

import java.time.Instant;

/**
 * A describe that is kept between runs, so that it is fetched again only when it has changed.
 *
 * @param describedAt Salesforce's clock, shortly before it was fetched
 */
public record StoredDescribe(ObjectDescription describe, Caller caller, Instant describedAt) {}

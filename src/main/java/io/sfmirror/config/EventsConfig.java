package io.sfmirror.config;

import java.net.URI;
import java.time.Duration;

/**
 * How to reach Salesforce's change events.
 *
 * @param url of the Pub/Sub API, always with a port
 * @param reserve the part of the org's daily deliveries that is left for other subscribers
 * @param timeout how long a stream may be silent before it is replaced
 */
public record EventsConfig(URI url, ApiReserve reserve, Duration timeout) {}

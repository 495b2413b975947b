package io.sfmirror.config;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach Salesforce.
 *
 * @param url null only when the Salesforce CLI supplies it
 * @param connections how many probes, describes or pages of one Bulk job are asked for side by side
 * @param apiVersion null for the default
 */
public record SalesforceConfig(
    @Nullable URI url,
    Login login,
    ApiReserve apiReserve,
    Duration readTimeout,
    int connections,
    @Nullable Integer apiVersion,
    EventsConfig events) {}

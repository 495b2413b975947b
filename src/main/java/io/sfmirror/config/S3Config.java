package io.sfmirror.config;

import io.sfmirror.secret.Secret;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the places that are given as s3:// URLs. Whatever is null is looked up as AWS's own
 * tools do.
 *
 * @param endpoint for a server other than Amazon's
 */
public record S3Config(
    @Nullable URI endpoint,
    @Nullable String region,
    @Nullable String accessKeyId,
    @Nullable Secret secretAccessKey) {}

package io.sfmirror.config;

import io.sfmirror.secret.Secret;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The target database and how its tables are named.
 *
 * @param url a secret, as it may carry a password
 * @param driver a JDBC driver jar, for a database that is not built in
 * @param timeout how long the database may be silent before sfmirror asks whether it is still there
 * @param trino null unless the database is Trino
 */
public record TargetConfig(
    Secret url,
    @Nullable String user,
    @Nullable Secret password,
    @Nullable String schema,
    String tablePrefix,
    String workPrefix,
    IdentifierCase identifierCase,
    @Nullable Path templates,
    @Nullable Path driver,
    Duration timeout,
    @Nullable TrinoConfig trino) {}

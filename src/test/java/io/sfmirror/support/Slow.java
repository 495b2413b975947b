package io.sfmirror.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIf;

/** The test starts JVMs or waits out time-outs, so a plain {@code mvn verify} skips it. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf(
    value = "io.sfmirror.support.TestDatabases#runsEverything",
    disabledReason = "It is slow, and runs with -Pfull")
public @interface Slow {}

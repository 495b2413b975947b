package io.sfmirror.database;

import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** One attempt at reading rows for a table, and who hears of what happens on the way. */
public record Intake(
    String object,
    TargetTable table,
    Rejects rejects,
    Consumer<String> warnings,
    LongConsumer progress) {}

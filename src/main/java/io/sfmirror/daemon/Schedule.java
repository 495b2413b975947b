package io.sfmirror.daemon;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.sfmirror.failure.Failure;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** When cycles start. A start that has already passed is left out, so cycles never pile up. */
public interface Schedule {
  /** The next start, given the previous one if there was any. */
  Instant next(@Nullable Instant previous, Instant now);

  /** The average time between starts over the next day, or the next thousand starts. */
  default Duration averageInterval(Instant now) {
    Instant first = next(now, now);
    Instant last = first;
    int intervals = 0;
    do {
      last = next(last, last);
      intervals++;
    } while (intervals < 1000 && last.isBefore(first.plus(Duration.ofDays(1))));
    return Duration.between(first, last).dividedBy(intervals);
  }

  /** Starts at once, and then keeps to the beat however long a cycle takes. */
  static Schedule every(Duration interval) {
    return (previous, now) ->
        previous == null
            ? now
            : previous.plus(
                interval.multipliedBy(
                    Math.max(0, Duration.between(previous, now).dividedBy(interval)) + 1));
  }

  static Schedule cron(String expression, ZoneId zone) {
    ExecutionTime times;
    try {
      times =
          ExecutionTime.forCron(
              new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX))
                  .parse(expression.strip())
                  .validate());
    } catch (IllegalArgumentException e) {
      throw new Failure(
          Failure.Code.USAGE,
          "--cron cannot be '%s': %s.".formatted(expression, e.getMessage()),
          "Write five fields in quotes, such as '*/15 * * * *'.",
          e);
    }
    Schedule schedule =
        (previous, now) ->
            times
                .nextExecution(
                    (previous != null && previous.isAfter(now) ? previous : now).atZone(zone))
                .orElseThrow(
                    () ->
                        Failure.usage(
                            "--cron '" + expression + "' names a day that never comes.",
                            "Correct the day or the month."))
                .toInstant();
    schedule.next(null, Instant.now());
    return schedule;
  }
}

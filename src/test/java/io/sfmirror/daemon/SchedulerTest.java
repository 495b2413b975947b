package io.sfmirror.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.objects.Due;
import io.sfmirror.sync.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchedulerTest {
  private static final Instant NOW = Instant.parse("2026-03-04T09:00:00Z");

  /**
   * The schedule's second start is a day away, so only the call can bring the second cycle about.
   */
  @Test
  void anObjectThatIsMadeDueWhileBusyGetsACycleOfItsOwnAfterwards() {
    Scheduler scheduler = new Scheduler(Schedule.every(Duration.ofDays(1)), 2);
    List<List<String>> cycles = new ArrayList<>();
    scheduler.run(
        2,
        new Scheduler.Work() {
          @Override
          public List<Job> beginCycle(Due rule) {
            // After the first cycle, neither object's own interval has passed.
            Instant lastStart = cycles.isEmpty() ? null : NOW;
            List<String> due =
                Stream.of("Account", "Contact")
                    .filter(
                        object ->
                            rule.test(
                                object,
                                object.equals("Contact") ? Duration.ofHours(6) : null,
                                lastStart,
                                NOW))
                    .toList();
            cycles.add(due);
            return due.stream().<Job>map(object -> new Waking(object, scheduler)).toList();
          }

          @Override
          public void endCycle(List<String> unfinished) {
            assertThat(unfinished).isEmpty();
          }

          @Override
          public void idle() {}
        });

    assertThat(cycles).containsExactly(List.of("Account", "Contact"), List.of("Contact"));
  }

  private record Waking(String object, Scheduler scheduler) implements Job {

    @Override
    public void readChanges() {
      scheduler.makeDue("contact");
    }
  }

  @ParameterizedTest(name = "last start {0} minutes ago")
  @CsvSource({"0, false", "56, false", "57, true", "-4320, true"})
  void anHourlyObjectIsDue(long minutesAgo, boolean due) {
    assertThat(
            Scheduler.intervalHasPassed(
                Duration.ofHours(1), NOW.minus(Duration.ofMinutes(minutesAgo)), NOW))
        .isEqualTo(due);
  }
}

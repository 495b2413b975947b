package io.sfmirror.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthTest {
  private static final Problem PROBLEM =
      Problem.of(ProblemKind.HIDDEN_OBJECT, Problem.Extent.WHOLE, "It is gone.");

  // A Friday.
  private Instant now = Instant.parse("2026-03-06T17:00:00Z");
  private long rowsDone;

  /** Each step is something that happens to Account, or a time that passes. */
  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          5m           | begin, 15m                                        | ok
          5m           | begin, 16m                                        | Account: no progress for 16m
          5m           | 16m                                               | no cycle has reached its objects for 16m
          5m           | begin, 10m, commit, ok, 10m                       | ok
          5m           | begin, 14m, rows, 14m, rows, 14m                  | ok
          5m           | begin, 14m, rows, 16m                             | Account: no progress for 16m
          5m           | begin, 10m, rows, postponed, 6m                   | Account: no progress for 16m
          5m           | begin, 10m, page, postponed, 10m                  | ok
          5m           | begin, commit, ok, cycle postponed, 16m           | Account: no progress for 16m
          5m           | begin, cycle failed                               | the last cycle ended with exit code 3
          5m           | begin, cycle failed, begin                        | ok
          5m           | begin, failed, begin, rows                        | Account: its last run ended with exit code 5
          5m           | begin, failed, begin, commit                      | Account: its last run ended with exit code 5
          5m           | begin, failed, begin, page                        | ok
          5m           | begin hourly, 3h                                  | ok
          5m           | begin hourly, 181m                                | Account: no progress for 3h 1m
          5m | begin, skipped, 10m, begin, skipped, 10m | ok
          5m | begin, hidden, 10m, begin, hidden, 10m | Account: it has the open problem hidden-object
          5m | begin, listed | Account: it has the open problem hidden-object
          5m | begin, problem, 1m, not listed | ok
          5m | begin, problem, not listed a minute ago | Account: it has the open problem hidden-object
          5m | begin, listed, commit, ok | ok
          5m           | begin, 10m, begin without, 10m                    | ok
          5m           | begin, advancing run, stuck run, stuck run        | ok
          5m           | begin, advancing run, stuck run, stuck run, stuck run | Account: its upkeep has not advanced for 3 runs
          5m           | begin, stuck run, stuck run, stuck run, advancing run | ok
          1ms          | begin, 10s                                        | ok
          1ms          | begin, 11s                                        | Account: no progress for 11s
          0 9-17 * * 1-5 | begin, 66h                                      | ok
          0 9-17 * * 1-5 | begin, 67h                                      | Account: no progress for 2d 19h
          """)
  void healthSays(String schedule, String steps, String expected) {
    Health health =
        new Health(
            schedule.contains("*")
                ? Schedule.cron(schedule, ZoneOffset.UTC)
                : Schedule.every(Times.duration(schedule)),
            () -> now);
    for (String step : steps.split(", ", -1)) {
      switch (step) {
        case "begin" -> health.cycleBegan(Map.of("Account", Duration.ZERO));
        case "listed" -> health.problemsAre(Map.of("Account", List.of(PROBLEM)), now);
        case "not listed" -> health.problemsAre(Map.of("Account", List.of()), now);
        case "not listed a minute ago" ->
            health.problemsAre(Map.of("Account", List.of()), now.minusSeconds(60));
        case "problem" -> health.finished(outcome(Status.OK, null).with(List.of(PROBLEM)));
        case "hidden" -> health.finished(outcome(Status.SKIPPED, null).with(List.of(PROBLEM)));
        case "begin hourly" -> health.cycleBegan(Map.of("Account", Duration.ofHours(1)));
        case "begin without" -> health.cycleBegan(Map.of());
        case "cycle failed" -> health.cycleFailed(ExitCode.SALESFORCE);
        case "cycle postponed" -> health.cycleFailed(ExitCode.POSTPONED);
        case "rows" -> health.progressOf("Account").run();
        case "page" -> health.loaded("Account");
        case "commit" -> health.committed("Account", Upkeep.NONE);
        case "stuck run", "advancing run" -> {
          rowsDone += step.startsWith("stuck") ? 0 : 1;
          health.committed(
              "Account",
              Upkeep.NONE.withPass(
                  new Upkeep.Pass(Set.of(), Instant.EPOCH, "001", null, rowsDone, 0)));
          health.finished(outcome(Status.POSTPONED, Failure.Code.API_LIMIT));
        }
        case "ok" -> health.finished(outcome(Status.OK, null));
        case "skipped" -> health.finished(outcome(Status.SKIPPED, null));
        case "postponed" -> health.finished(outcome(Status.POSTPONED, Failure.Code.API_LIMIT));
        case "failed" -> health.finished(outcome(Status.FAILED, Failure.Code.UPKEEP_FAILED));
        default -> now = now.plus(Times.duration(step));
      }
    }
    assertThat(String.join("\n", health.complaints()))
        .isEqualTo(expected.equals("ok") ? "" : expected);
  }

  private static Outcome outcome(Status status, Failure.Code code) {
    return new Outcome("Account", "sf_account", status, code, List.of(), null);
  }
}

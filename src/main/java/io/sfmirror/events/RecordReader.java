package io.sfmirror.events;

import io.sfmirror.database.Target;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.report.Progress;
import io.sfmirror.report.Warnings;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.secret.Secrets;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.RunReport;
import io.sfmirror.sync.Source;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads waiting records into their tables, for all objects, and reports what that did. */
record RecordReader(
    Salesforce salesforce, Target target, List<Feature> features, Secrets secrets, OrgClock clock) {
  private static final Logger LOG = LoggerFactory.getLogger(RecordReader.class);

  /**
   * @param notShown the records whose changes Salesforce's queries did not return yet
   * @param delays for each of the others, the time from its commit in Salesforce to the table
   * @param problems the table's open ones if rows were rejected, and otherwise none
   */
  record Outcome(
      Counts counts,
      List<WaitingRecords.Entry> notShown,
      List<Duration> delays,
      List<Problem> problems) {}

  /** Empty if the object needs a poll first. */
  Optional<Outcome> read(
      ReplicatedObject object, String orgId, List<WaitingRecords.Entry> entries) {
    // A cycle may just have logged in to a refreshed sandbox, whose rows do not belong in the
    // table.
    if (!salesforce.mayBeOrg(orgId)) {
      return Optional.empty();
    }
    Instant now = clock.get();
    Warnings warnings = new Warnings(secrets);
    Extractor extractor = salesforce.extractor(object.settings(), now, warnings::add);
    // These rows are not reported as progress, or they would hide stalled polls from /health.
    Progress silent = (name, what, total) -> rows -> {};
    Source source =
        new Source(extractor, noEarlierThanTheirCommits(now, entries), Instant.now(), silent, null);
    RunReport report = new RunReport(object.table(), warnings, extractor::apiCalls, silent);
    Attempt attempt =
        new Attempt(object, /* mayUseCursors= */ false, features, target, source, report);
    Optional<Outcome> outcome =
        new EventSync(attempt, orgId, now)
            .run(entries.stream().map(WaitingRecords.Entry::notice).toList())
            .map(result -> outcome(result, entries));
    warnings.list().forEach(warning -> LOG.warn("{}: {}", object.name(), warning));
    outcome.ifPresent(done -> log(object.name(), entries.size(), done, extractor.apiCalls()));
    return outcome;
  }

  /** The clock is only an estimate. If it lagged, fresh stamps would seem to be in the future. */
  private static Instant noEarlierThanTheirCommits(
      Instant now, List<WaitingRecords.Entry> entries) {
    return Stream.concat(
            Stream.of(now), entries.stream().map(entry -> entry.notice().committedAt()))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private Outcome outcome(EventSync.Result result, List<WaitingRecords.Entry> entries) {
    Instant now = clock.get();
    return new Outcome(
        result.counts(),
        entries.stream().filter(entry -> result.notShown().contains(entry.notice().id())).toList(),
        entries.stream()
            .filter(entry -> !result.notShown().contains(entry.notice().id()))
            .map(
                entry ->
                    Collections.max(
                        List.of(Duration.ZERO, Duration.between(entry.firstCommit(), now))))
            .toList(),
        result.problems());
  }

  private static void log(String object, int records, Outcome outcome, long apiCalls) {
    Counts counts = outcome.counts();
    LOG.info(
        "{}: events named {}: {} inserted, {} updated, {} deleted, {}{}{}",
        object,
        Plural.of(records, "record"),
        counts.inserted(),
        counts.updated(),
        counts.deleted(),
        outcome.notShown().isEmpty() ? "" : outcome.notShown().size() + " not shown yet, ",
        counts.rejected() == 0 ? "" : counts.rejected() + " in sfmirror_rejects, ",
        Plural.of(apiCalls, "API call"));
  }
}

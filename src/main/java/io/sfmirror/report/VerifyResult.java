package io.sfmirror.report;

import io.sfmirror.problem.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one table differs from Salesforce.
 *
 * @param duplicates Ids that several rows have
 * @param pending rows that have changed since the last sync, and are not counted as differences
 * @param ofCopies by the name of a follower, how many rows have a copy there that does not match
 *     them
 * @param samples some Ids for each kind of difference
 * @param fields the fields in which rows differ
 * @param evidence null if the object was not compared
 */
public record VerifyResult(
    Outcome outcome,
    long missing,
    long extra,
    long different,
    long duplicates,
    long pending,
    Map<String, Long> ofCopies,
    Map<String, List<String>> samples,
    List<String> fields,
    boolean repaired,
    @Nullable Evidence evidence)
    implements Report {

  /**
   * What was compared with what.
   *
   * @param comparedAt when the comparison began, by Salesforce's clock
   * @param rows how many rows Salesforce delivered
   */
  public record Evidence(
      String orgId,
      Instant comparedAt,
      boolean deep,
      long rows,
      List<String> columns,
      List<LeftOut> leftOut) {}

  /** Something that was not compared. */
  public record LeftOut(String what, String why) {
    @Override
    public String toString() {
      return what + " (" + why + ")";
    }
  }

  /** An object that was not compared. */
  public static VerifyResult untouched(Outcome outcome) {
    return new VerifyResult(outcome, 0, 0, 0, 0, 0, Map.of(), Map.of(), List.of(), false, null);
  }

  public long differences() {
    return missing
        + extra
        + different
        + duplicates
        + ofCopies.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The Ids whose current version is missing, left over or not equal to the row. */
  public long versions() {
    return ofCopies.getOrDefault("versions", 0L);
  }

  /** The rows whose file is missing, damaged or cannot be downloaded. */
  public long files() {
    return ofCopies.getOrDefault("files", 0L);
  }

  /** In one word, for people and for sfmirror_verifications. */
  public String verdict() {
    if (outcome.status() != Status.OK && !outcome.hasOnlyProblems()) {
      return outcome.status().toString();
    }
    if (differences() > 0 && !repaired) {
      return "differs";
    }
    if (outcome.hasOnlyProblems()) {
      return Note.PROBLEM;
    }
    return repaired ? "repaired" : "equal";
  }

  public VerifyResult with(List<Problem> open) {
    return with(outcome.with(open), repaired);
  }

  public VerifyResult afterRepair(Outcome repair) {
    return with(repair, repair.code() == null && repair.problems().isEmpty());
  }

  private VerifyResult with(Outcome other, boolean isRepaired) {
    return new VerifyResult(
        other,
        missing,
        extra,
        different,
        duplicates,
        pending,
        ofCopies,
        samples,
        fields,
        isRepaired,
        evidence);
  }
}

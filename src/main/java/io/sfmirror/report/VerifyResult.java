package io.sfmirror.report;

import java.util.List;
import java.util.Map;

/**
 * How one table differs from Salesforce.
 *
 * @param duplicates Ids that several rows have
 * @param pending rows that have changed since the last sync, and are not counted as differences
 * @param versions Ids whose current version is missing, left over or not equal to the row
 * @param files rows whose file is missing, damaged or cannot be downloaded
 * @param samples some Ids for each kind of difference
 * @param fields the fields in which rows differ
 */
public record VerifyResult(
    Outcome outcome,
    long missing,
    long extra,
    long different,
    long duplicates,
    long pending,
    long versions,
    long files,
    Map<String, List<String>> samples,
    List<String> fields,
    boolean repaired)
    implements Report {
  /** An object that was not compared. */
  public static VerifyResult untouched(Outcome outcome) {
    return new VerifyResult(outcome, 0, 0, 0, 0, 0, 0, 0, Map.of(), List.of(), false);
  }

  public long differences() {
    return missing + extra + different + duplicates + versions + files;
  }

  public VerifyResult afterRepair(Outcome repair) {
    return new VerifyResult(
        repair,
        missing,
        extra,
        different,
        duplicates,
        pending,
        versions,
        files,
        samples,
        fields,
        repair.problem() == null);
  }
}

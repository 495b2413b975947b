package io.sfmirror.preflight;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.rows.Ids;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps wrong credentials from filling the tables with another org's rows. */
final class SameOrg {
  private SameOrg() {}

  /**
   * A failure if any configured table holds another org's rows, unless the user accepts this org.
   */
  static Optional<Failure> check(
      String orgId,
      @Nullable String accepted,
      List<ConfiguredObject> configured,
      Map<String, Checkpoint> checkpoints) {
    if (accepted != null) {
      return Ids.same(accepted, orgId)
          ? Optional.empty()
          : Optional.of(
              new Failure(
                  Code.SALESFORCE_ACCESS,
                  "--accept-org names " + accepted + ", but the login leads to org " + orgId + ".",
                  "Check the credentials and the Id."));
    }
    // After --accept-org, the tables of objects that the new org lacks keep the former org's Id.
    // They must not stop every later run.
    boolean orgIsKnown =
        configured.stream()
            .flatMap(object -> Stream.ofNullable(checkpoints.get(object.table())))
            .anyMatch(
                checkpoint -> checkpoint.orgId() != null && !checkpoint.isOfAnotherOrg(orgId));
    for (ConfiguredObject object : configured) {
      Checkpoint checkpoint = checkpoints.get(object.table());
      if (checkpoint != null
          && checkpoint.isOfAnotherOrg(orgId)
          && (object.summary() != null || !orgIsKnown)) {
        return Optional.of(
            new Failure(
                Code.SALESFORCE_ACCESS,
                "The login leads to org %s, but %s holds the rows of org %s. Nothing was changed."
                    .formatted(orgId, object.table(), checkpoint.orgId()),
                "If the credentials are wrong, correct them. If the sandbox was refreshed, reload"
                    + " with: sfmirror sync --accept-org "
                    + orgId));
      }
    }
    return Optional.empty();
  }
}

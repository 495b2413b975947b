package io.sfmirror.preflight;

import io.sfmirror.database.Target;
import io.sfmirror.describe.Describes;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableNeeds;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a feature adds while the objects are described. Each method does nothing unless the feature
 * has something for it.
 */
public interface DescribeHooks extends TableNeeds.Source {
  /** Mistakes in the list of objects, which stop the command. */
  default List<String> mistakes(List<ConfiguredObject> configured, Names names) {
    return List.of();
  }

  /**
   * What happens to the object's values. It does no I/O. If that depends on an object without a
   * describe, the caller gets that and asks again.
   */
  default Optional<Protection> protectionOf(
      ObjectDescription describe, ConfiguredObject object, OrgContext context) {
    return Optional.empty();
  }

  /**
   * About the config.
   *
   * @param sawAll whether all configured objects are among the described ones
   * @param target null if the database is not to be used
   */
  default List<String> configWarnings(
      OrgContext context,
      List<ReplicatedObject> described,
      boolean sawAll,
      @Nullable Target target) {
    return List.of();
  }

  /**
   * The object with what the feature has to know of its parents. If it asks for a describe that is
   * missing, the caller gets that and asks again.
   */
  default ReplicatedObject withParents(ReplicatedObject object, Describes describes) {
    return object;
  }
}

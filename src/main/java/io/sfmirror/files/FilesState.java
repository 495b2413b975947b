package io.sfmirror.files;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRootName;
import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.describe.FieldDescription;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's files are. This outlasts the key {@code blobs}, so that erasures and privacy
 * rules still reach them.
 *
 * @param directory an absolute path
 * @param fields every base64 field that may have files in the directory
 * @param fullyQueued the fields whose queue has missed no change. For the others, the next sync
 *     queues every row.
 * @param searchedAt when the folder was last searched for files that nothing points to, by
 *     Salesforce's clock; null if that is due
 * @param formerDirectories those that {@code blobs} named before, which may still have files
 */
@JsonRootName("files")
public record FilesState(
    @JsonProperty(value = "directory", required = true) String directory,
    @JsonProperty(value = "fields", required = true) Set<String> fields,
    @JsonProperty(value = "fullyQueued", required = true) Set<String> fullyQueued,
    @JsonProperty("searchedAt") @Nullable Instant searchedAt,
    @JsonProperty("formerDirectories") Set<String> formerDirectories)
    implements CheckpointSection {
  /** Null unless files have been stored for the table. */
  static @Nullable FilesState of(@Nullable Checkpoint checkpoint) {
    return checkpoint == null ? null : checkpoint.section(FilesState.class).orElse(null);
  }

  /** Has the files of every row checked, and not only those of the rows that change. */
  static Checkpoint withFullCheckDue(Checkpoint checkpoint) {
    FilesState state = of(checkpoint);
    return state == null ? checkpoint : checkpoint.with(state.withNoneQueued());
  }

  @Override
  public Map<String, String> storedFields() {
    return fields.stream().collect(toMap(field -> field, field -> FieldDescription.BLOB_TYPE));
  }

  @Override
  public FilesState afterDrop() {
    return withNoneQueued();
  }

  /** For files that have only ever been in one directory. */
  public static FilesState in(String directory, Set<String> fields) {
    return new FilesState(directory, fields, Set.of(), null, Set.of());
  }

  /** Once every row's file of these fields is queued, to be stored in this directory. */
  FilesState withAllQueued(String next, Set<String> queued) {
    Set<String> all = new TreeSet<>(fields);
    all.addAll(queued);
    Set<String> former = new TreeSet<>(formerDirectories);
    former.add(directory);
    former.remove(next);
    return new FilesState(next, all, queued, null, former);
  }

  private FilesState withNoneQueued() {
    return new FilesState(directory, fields, Set.of(), null, formerDirectories);
  }

  public FilesState searched(Instant time) {
    return new FilesState(directory, fields, fullyQueued, time, formerDirectories);
  }
}

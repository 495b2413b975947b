package io.sfmirror.database;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.load.RowGate;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.TakeOverCheck;
import io.sfmirror.objects.TableSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One object's table, together with its followers. */
public class ObjectTable extends RowsTable {
  final Target target;
  private final Map<Class<?>, Object> kept = new HashMap<>();

  /** {@code catalog} may be a snapshot, and is used only for the first look at the table. */
  ObjectTable(Target target, TableSpec spec, Catalog catalog) {
    super(catalog.connection(), spec, catalog);
    this.target = target;
  }

  /**
   * The table itself, and then all else that holds copies of its rows. They may change anything
   * only if the table is locked.
   */
  public List<Follower> followers(@Nullable Checkpoint checkpoint) {
    List<Follower> followers = new ArrayList<>(List.of(new RowsFollower(this)));
    target.features().forEach(feature -> followers.addAll(feature.followersOf(this, checkpoint)));
    followers.addAll(Followers.ofEveryTable(this));

    return followers;
  }

  /**
   * A feature's own object for this table. It is made once, so that it can remember what it has
   * read.
   */
  public <T> T once(Class<T> type, Supplier<T> create) {
    if (!kept.containsKey(type)) {
      kept.put(type, create.get());
    }
    return type.cast(kept.get(type));
  }

  public RowGate gate() {
    return target.features().stream()
        .flatMap(feature -> feature.gateOf(this).stream())
        .findFirst()
        .orElseGet(() -> new RowGate.Open(connection));
  }

  /**
   * The table in which a follower keeps copies of the rows, whether or not the config still asks
   * for them.
   */
  public Optional<RowsTable> copyTable() {
    return followers(null).stream().flatMap(follower -> follower.copyTable().stream()).findFirst();
  }

  @Override
  public Stream<RowsTable> withCopy() {
    return Stream.concat(Stream.of(this), copyTable().stream());
  }

  /**
   * The statements that align the followers with this table. With {@code anew}, they drop them
   * first. Throws if something is in the way.
   */
  public List<String> followersStatements(boolean anew) {
    return followers(null).stream()
        .flatMap(follower -> follower.alignStatements(anew).stream())
        .toList();
  }

  Database database() {
    return target.database();
  }

  /** Throws if another tool's table cannot be used as it is. */
  public void requireCanTakeOver() {
    new TakeOverCheck(this).requireOneRowForEachId();
    database().requireCanTakeOver(this);
    requireIdColumn();
  }

  /** Whether {@link LockedTable#load} works on this table. */
  public boolean takesDirectLoad() {
    return database().takesDirectLoad(this);
  }

  /** For a follower that is about to change something. */
  public LockedTable asLocked() {
    throw new IllegalStateException(spec().name() + " is not locked");
  }
}

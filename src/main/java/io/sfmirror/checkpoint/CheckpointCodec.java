package io.sfmirror.checkpoint;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Upkeep.Task;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.SetIn;
import io.sfmirror.config.Strategy;
import io.sfmirror.config.Times;
import io.sfmirror.text.Hashes;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a checkpoint. Every name and spelling that reaches the database is written out
 * here, so renaming a Java field cannot change it. Later releases must read what this one writes.
 */
public final class CheckpointCodec {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<Strategy, String> STRATEGIES =
      Map.of(
          Strategy.TARGET_MAX,
          "TARGET_MAX",
          Strategy.STORED,
          "STORED",
          Strategy.LAST_RUN,
          "LAST_RUN",
          Strategy.WINDOW,
          "WINDOW");
  private static final Map<DeleteMode, String> DELETE_MODES =
      Map.of(DeleteMode.REMOVE, "REMOVE", DeleteMode.FLAG, "FLAG", DeleteMode.IGNORE, "IGNORE");

  private static final Map<Task, String> TASKS =
      Map.of(
          Task.RECONCILE,
          "RECONCILE",
          Task.MISSING_ROWS,
          "MISSING_ROWS",
          Task.ALL_VALUES,
          "ALL_VALUES",
          Task.SLICE,
          "SLICE",
          Task.FORMULA_REFRESH,
          "FORMULA_REFRESH",
          Task.BACKFILL,
          "BACKFILL");

  private static final Map<SetIn, String> PLACES =
      Map.of(SetIn.DEFAULTS, "DEFAULTS", SetIn.OWN_ENTRY, "OWN_ENTRY");

  private CheckpointCodec() {}

  public static String write(Checkpoint checkpoint) {
    ObjectNode json = JSON.createObjectNode();
    put(json, "object", checkpoint.object());
    put(json, "orgId", checkpoint.orgId());
    checkpoint.filledFields().forEach(json.putObject("fields")::put);
    checkpoint.pendingRetypes().forEach(json.putArray("retyping")::add);
    if (checkpoint.position() != null) {
      write(checkpoint.position(), json.putObject("position"));
    }
    Loading loading = checkpoint.loading();
    if (loading != null) {
      ObjectNode load = json.putObject("loading").put("query", loading.fingerprint());
      write(loading.position(), load.putObject("position"));
      load.put("cursor", loading.cursor()).put("rows", loading.rows());
    }
    if (checkpoint.upkeep().isOwed()) {
      write(checkpoint.upkeep(), json.putObject("upkeep"));
    }
    if (!checkpoint.tableState().equals(TableState.NONE)) {
      write(checkpoint.tableState(), json.putObject("table"));
    }
    write(checkpoint.lastWrites().ofTable(), json, "lastWrite");
    write(checkpoint.lastWrites().ofVersions(), json, "lastVersionWrite");
    Slices slices = checkpoint.slices();
    if (slices != null) {
      ObjectNode stored = json.putObject("slices");
      put(stored, "roundBegan", slices.roundBegan());
      put(stored, "afterId", slices.afterId());
    }
    putIfTrue(json, "problemsNoted", !checkpoint.predatesProblems());
    putIfTrue(json, "derivedProtected", !checkpoint.tableState().privacy().predatesDerivedFields());
    return json.toString();
  }

  private static void write(LastWrites.@Nullable Write write, ObjectNode json, String name) {
    if (write != null) {
      ObjectNode stored = json.putObject(name).put("id", write.id());
      put(stored, "at", write.at());
      putIfTrue(stored, "mayBeGone", write.mayBeGone());
    }
  }

  private static void write(TableState state, ObjectNode json) {
    new TreeMap<>(state.columns())
        .forEach((field, column) -> json.withObjectProperty("columns").put(field, column));
    new TreeMap<>(state.protection())
        .forEach((field, mark) -> json.withObjectProperty("protection").put(field, mark));
    new TreeSet<>(state.indexes()).forEach(field -> json.withArrayProperty("indexes").add(field));
    put(json, "fieldsHash", state.fieldsHash());
    if (state.mayHaveFlaggedRows()) {
      json.put("flagSetIn", PLACES.get(state.flagSetIn()));
    }
    putIfTrue(json, "filterChanged", state.deletes().filterChanged());
    putIfAny(json, "rowsBeforeFilter", state.deletes().rowsBeforeFilter());
    putIfTrue(json, "logHasGap", state.deletes().logHasGap());
    HistoryMarks history = state.history();
    if (!history.equals(HistoryMarks.NONE)) {
      ObjectNode stored = json.putObject("history").put("caughtUp", history.isCaughtUp());
      new TreeMap<>(history.fieldTypes()).forEach(stored.putObject("fields")::put);
      put(stored, "prunedUpTo", history.prunedUpTo());
      put(stored, "keep", history.keep());
    }
    FileMarks files = state.files();
    if (files != null) {
      ObjectNode stored = json.putObject("files").put("directory", files.directory());
      new TreeSet<>(files.fields()).forEach(stored.putArray("fields")::add);
      new TreeSet<>(files.fullyQueued()).forEach(stored.putArray("fullyQueued")::add);
      put(stored, "searchedAt", files.searchedAt());
      new TreeSet<>(files.formerDirectories())
          .forEach(former -> stored.withArrayProperty("formerDirectories").add(former));
    }
    new TreeMap<>(state.privacy().watchedFields())
        .forEach(
            (field, definition) -> json.withObjectProperty("watchedFields").put(field, definition));
    new TreeSet<>(state.privacy().waitingRows())
        .forEach(rows -> json.withArrayProperty("waitingRows").add(rows));
    new TreeSet<>(state.privacy().toRecheck())
        .forEach(column -> json.withArrayProperty("toRecheck").add(column));
  }

  private static void write(Position position, ObjectNode json) {
    ObjectNode scope = json.putObject("scope");
    put(scope, "where", position.scope().where());
    put(scope, "watermark", STRATEGIES.get(position.scope().watermark()));
    put(scope, "deletes", DELETE_MODES.get(position.scope().deletes()));
    put(scope, "watermarkField", position.scope().watermarkField());
    put(scope, "startDate", position.scope().startDate());
    put(json, "tableMax", position.tableMax());
    put(json, "highest", position.highest());
    put(json, "settled", position.settled());
    put(json, "deletesFrom", position.deletesFrom());
    put(json, "runStart", position.runStart());
    put(json, "seenUntil", position.seenUntil());
    put(json, "reconciledAt", position.reconciledAt());
    put(json, "refreshedAt", position.refreshedAt());
    put(json, "syncedAt", position.syncedAt());
    put(json, "localStart", position.localStart());
    put(json, "quietSince", position.quietSince());
    FormulaMarks formulas = position.formulas();
    if (formulas != null) {
      ObjectNode stored = json.putObject("formulas");
      put(stored, "parentsFrom", formulas.parentsFrom());
      put(stored, "hash", formulas.hash());
      put(stored, "userZone", formulas.userZone());
      put(stored, "massRefreshAt", formulas.massRefreshAt());
    }
    EventMarks events = position.events();
    if (events != null) {
      ObjectNode stored = json.putObject("events");
      put(stored, "maxOfLastRun", events.maxOfLastRun());
      put(stored, "committedAt", events.committedAt());
    }
  }

  private static void write(Upkeep upkeep, ObjectNode json) {
    write(upkeep.waiting(), json.putArray("waiting"));
    json.put("absentRows", upkeep.absentRows());
    Upkeep.Pass pass = upkeep.pass();
    if (pass != null) {
      ObjectNode stored = json.putObject("pass");
      write(pass.tasks(), stored.putArray("tasks"));
      put(stored, "startedAt", pass.startedAt());
      put(stored, "afterId", pass.afterId());
      put(stored, "upToId", pass.upToId());
      stored.put("rows", pass.rows());
      putIfAny(stored, "withheld", pass.withheld());
    }
    Upkeep.ShortRead shortRead = upkeep.shortRead();
    if (shortRead != null) {
      ObjectNode stored = json.putObject("shortRead").put("rows", shortRead.rows());
      write(shortRead.unfinished(), stored.putArray("unfinished"));
    }
    Upkeep.Failed failure = upkeep.failure();
    if (failure != null) {
      ObjectNode stored = json.putObject("failure").put("times", failure.times());
      put(stored, "since", failure.since());
      put(stored, "at", failure.at());
      put(stored, "retryAt", failure.retryAt());
      put(stored, "message", failure.message());
      putIfTrue(stored, "awaitsProblem", failure.awaitsProblem());
    }
  }

  private static void write(Set<Task> tasks, ArrayNode json) {
    tasks.stream().sorted().map(TASKS::get).forEach(json::add);
  }

  private static void put(ObjectNode json, String name, @Nullable Object value) {
    if (value != null) {
      json.put(name, value.toString());
    }
  }

  private static void putIfTrue(ObjectNode json, String name, boolean value) {
    if (value) {
      json.put(name, true);
    }
  }

  private static void putIfAny(ObjectNode json, String name, long count) {
    if (count != 0) {
      json.put(name, count);
    }
  }

  /**
   * Throws IllegalArgumentException if a part is missing or malformed. Unknown names are passed
   * over.
   */
  public static Checkpoint read(String text) {
    try {
      JsonNode json = JSON.readTree(text);

      return new Checkpoint(
          required(json, "object", String::valueOf),
          optional(json, "orgId", String::valueOf),
          textsByName(json.required("fields")),
          texts(json.required("retyping")),
          json.hasNonNull("position") ? position(json.path("position")) : null,
          json.hasNonNull("loading") ? loading(json.path("loading")) : null,
          json.hasNonNull("upkeep") ? upkeep(json.path("upkeep")) : upkeepOfOlderCheckpoint(json),
          state(json.path("table"), !json.path("derivedProtected").asBoolean()),
          new LastWrites(
              lastWrite(json.path("lastWrite")), lastWrite(json.path("lastVersionWrite"))),
          json.hasNonNull("slices") ? slices(json.path("slices")) : null,
          !json.path("problemsNoted").asBoolean());
    } catch (JsonProcessingException | DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static LastWrites.@Nullable Write lastWrite(JsonNode json) {
    return json.isObject()
        ? new LastWrites.Write(
            required(json, "id", String::valueOf),
            required(json, "at", Instant::parse),
            json.path("mayBeGone").asBoolean())
        : null;
  }

  private static Slices slices(JsonNode json) {
    return new Slices(
        required(json, "roundBegan", Instant::parse), optional(json, "afterId", String::valueOf));
  }

  private static TableState state(JsonNode json, boolean predatesDerivedFields) {
    return new TableState(
        textsByName(json.path("columns")),
        textsByName(json.path("protection")),
        texts(json.path("indexes")),
        optional(json, "fieldsHash", String::valueOf),
        requireNonNullElse(
            optional(json, "flagSetIn", name -> spelled(name, PLACES)), SetIn.NOWHERE),
        new DeleteMarks(
            json.path("filterChanged").asBoolean(),
            json.path("rowsBeforeFilter").asLong(),
            json.path("logHasGap").asBoolean()),
        historyMarks(json.path("history")),
        json.hasNonNull("files") ? fileMarks(json.path("files")) : null,
        new PrivacyState(
            textsByName(json.path("watchedFields")),
            texts(json.path("waitingRows")),
            texts(json.path("toRecheck")),
            predatesDerivedFields));
  }

  private static HistoryMarks historyMarks(JsonNode json) {
    return new HistoryMarks(
        textsByName(json.path("fields")),
        json.path("caughtUp").asBoolean(),
        optional(json, "prunedUpTo", Instant::parse),
        optional(json, "keep", Duration::parse));
  }

  private static FileMarks fileMarks(JsonNode json) {
    return new FileMarks(
        required(json, "directory", String::valueOf),
        texts(json.required("fields")),
        texts(json.required("fullyQueued")),
        optional(json, "searchedAt", Instant::parse),
        texts(json.path("formerDirectories")));
  }

  private static Map<String, String> textsByName(JsonNode json) {
    Map<String, String> texts = new TreeMap<>();
    json.properties().forEach(entry -> texts.put(entry.getKey(), entry.getValue().asText()));
    return texts;
  }

  private static Set<String> texts(JsonNode json) {
    Set<String> texts = new TreeSet<>();
    json.forEach(text -> texts.add(text.asText()));
    return texts;
  }

  private static Upkeep upkeep(JsonNode json) {
    JsonNode pass = json.path("pass");
    JsonNode shortRead = json.path("shortRead");
    JsonNode failure = json.path("failure");
    return new Upkeep(
        tasks(json.required("waiting")),
        pass.isObject()
            ? new Upkeep.Pass(
                tasks(pass.required("tasks")),
                required(pass, "startedAt", Instant::parse),
                optional(pass, "afterId", String::valueOf),
                optional(pass, "upToId", String::valueOf),
                required(pass, "rows", Long::valueOf),
                pass.path("withheld").asLong())
            : null,
        required(json, "absentRows", Long::valueOf),
        shortRead.isObject()
            ? new Upkeep.ShortRead(
                tasks(shortRead.required("unfinished")), required(shortRead, "rows", Long::valueOf))
            : null,
        failure.isObject()
            ? new Upkeep.Failed(
                required(failure, "times", Integer::valueOf),
                required(failure, "since", Instant::parse),
                required(failure, "at", Instant::parse),
                required(failure, "retryAt", Instant::parse),
                required(failure, "message", String::valueOf),
                failure.path("awaitsProblem").asBoolean()
                    // Older checkpoints mark held deletes only by these words.
                    || failure
                        .path("message")
                        .asText()
                        .contains("rows have vanished from Salesforce"))
            : null);
  }

  /** Older checkpoints have no "upkeep". They mark an owed reconcile with "reconcilePending". */
  private static Upkeep upkeepOfOlderCheckpoint(JsonNode checkpoint) {
    return checkpoint.path("reconcilePending").asBoolean()
        ? Upkeep.NONE.withWaiting(Set.of(Task.RECONCILE))
        : Upkeep.NONE;
  }

  private static Set<Task> tasks(JsonNode names) {
    Set<Task> tasks = EnumSet.noneOf(Task.class);
    names.forEach(name -> tasks.add(spelled(name.asText(), TASKS)));
    return tasks;
  }

  private static Loading loading(JsonNode json) {
    return new Loading(
        required(json, "query", String::valueOf),
        position(json.path("position")),
        required(json, "cursor", String::valueOf),
        required(json, "rows", Long::valueOf));
  }

  private static Position position(JsonNode json) {
    JsonNode scope = json.path("scope");
    return new Position(
        new Checkpoint.Scope(
            optional(scope, "where", String::valueOf),
            required(scope, "watermark", name -> spelled(name, STRATEGIES)),
            required(scope, "deletes", name -> spelled(name, DELETE_MODES)),
            optional(scope, "watermarkField", String::valueOf),
            optional(scope, "startDate", Instant::parse)),
        optional(json, "tableMax", Watermark::parse),
        optional(json, "highest", Watermark::parse),
        optional(json, "settled", Watermark::parse),
        required(json, "deletesFrom", Instant::parse),
        required(json, "runStart", Instant::parse),
        required(json, "seenUntil", Instant::parse),
        optional(json, "reconciledAt", Instant::parse),
        optional(json, "refreshedAt", Instant::parse),
        required(json, "syncedAt", Instant::parse),
        optional(json, "localStart", Instant::parse),
        optional(json, "quietSince", Instant::parse),
        json.hasNonNull("formulas") ? formulaMarks(json.path("formulas")) : null,
        json.hasNonNull("events") ? eventMarks(json.path("events")) : null);
  }

  private static EventMarks eventMarks(JsonNode json) {
    return new EventMarks(
        optional(json, "maxOfLastRun", Watermark::parse),
        required(json, "committedAt", Instant::parse));
  }

  private static FormulaMarks formulaMarks(JsonNode json) {
    return new FormulaMarks(
        required(json, "parentsFrom", Instant::parse),
        required(json, "hash", String::valueOf),
        optional(json, "userZone", Times::zone),
        optional(json, "massRefreshAt", Instant::parse));
  }

  private static <T> @Nullable T optional(JsonNode json, String name, Function<String, T> parser) {
    return json.hasNonNull(name) ? required(json, name, parser) : null;
  }

  private static <T> T required(JsonNode json, String name, Function<String, T> parser) {
    if (!json.hasNonNull(name)) {
      throw new IllegalArgumentException("it has no " + name);
    }
    return parser.apply(json.path(name).asText());
  }

  private static <T> T spelled(String name, Map<T, String> spellings) {
    return spellings.keySet().stream()
        .filter(choice -> name.equals(spellings.get(choice)))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("unknown choice " + name));
  }

  /**
   * The hash by which an interrupted load is recognized. If its text changed, such a load would
   * start over.
   */
  public static String fingerprint(String orgId, String soql, Checkpoint.Scope scope) {
    return Hashes.hex(
        orgId.substring(0, 15)
            + soql
            + "Scope[where=%s, watermark=%s, deletes=%s, watermarkField=%s, startDate=%s]"
                .formatted(
                    scope.where(),
                    STRATEGIES.get(scope.watermark()),
                    DELETE_MODES.get(scope.deletes()),
                    scope.watermarkField(),
                    scope.startDate()));
  }
}

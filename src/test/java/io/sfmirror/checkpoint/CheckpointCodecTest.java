package io.sfmirror.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Checkpoint.BetweenRuns;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.SetIn;
import io.sfmirror.config.Strategy;
import io.sfmirror.files.FilesState;
import io.sfmirror.formulas.FormulaState;
import io.sfmirror.history.HistoryState;
import io.sfmirror.privacy.PrivacyState;
import io.sfmirror.secret.HashKey;
import io.sfmirror.secret.Secret;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The golden file, every-part.json, is a checkpoint as it is stored. Later releases must read it,
 * so a name in it never changes. Each part has a value of its own, so that two cannot be swapped
 * unnoticed.
 */
class CheckpointCodecTest {
  private static final CheckpointCodec CODEC =
      new CheckpointCodec(
          Stream.of(FormulaState.class, HistoryState.class, FilesState.class, PrivacyState.class)
              .map(CheckpointSection.Type::new)
              .toList());

  private static JsonNode golden() throws IOException {
    return new ObjectMapper()
        .readTree(CheckpointCodecTest.class.getResource("/checkpoint/every-part.json"));
  }

  private static Instant january(int day) {
    return Instant.parse("2026-01-%02dT00:00:00Z".formatted(day));
  }

  private static Checkpoint.Position position() {
    return new Checkpoint.Position(
        new Checkpoint.Scope(
            "Name = 'a'", Strategy.LAST_RUN, DeleteMode.FLAG, "Serial__c", january(1)),
        Watermark.of(new BigDecimal("41.5")),
        Watermark.of(new BigDecimal("40")),
        Watermark.of(january(2)),
        january(3),
        january(4),
        january(5),
        january(6),
        january(7),
        january(8),
        january(9),
        january(10),
        Sections.NONE.with(
            new FormulaState(january(11), "def", ZoneId.of("Asia/Tokyo"), january(12))),
        new BetweenRuns(Watermark.of(new BigDecimal("39")), january(13)));
  }

  private static Upkeep upkeep() {
    return new Upkeep(
        Set.of(Kind.RECONCILE, Kind.MISSING_ROWS, Kind.ALL_VALUES),
        new Upkeep.Pass(Set.of(Kind.FORMULA_REFRESH, Kind.SLICE), january(14), "001", "002", 4, 5),
        3,
        new Upkeep.ShortRead(Set.of(Kind.BACKFILL), 6),
        new Upkeep.Failed(2, january(15), january(16), january(17), "No", true));
  }

  private static TableState tableState() {
    return new TableState(
        Map.of("Id", "id"),
        Map.of(
            "Email",
            TableState.hashedWith(new HashKey(new Secret("key"))),
            "SSN__c",
            TableState.EMPTY,
            "Fax",
            TableState.UNUSED),
        Set.of("OwnerId"),
        "abc",
        SetIn.OWN_ENTRY,
        new DeleteContext(true, 8, true),
        Sections.NONE
            .with(new HistoryState(Map.of("Name", "string"), true, january(18), Duration.ofDays(2)))
            .with(new FilesState("/b", Set.of("Body"), Set.of(), january(19), Set.of("/a")))
            .with(
                new PrivacyState(
                    Map.of("Account.SSN__c", "gone|string:11|ab"),
                    Set.of("OldValue[Field=X]"),
                    Set.of("Name[IsPersonAccount=true]"),
                    true)));
  }

  @Test
  void everyPartKeepsItsStoredName() throws IOException {
    Checkpoint checkpoint =
        new Checkpoint(
            "Account",
            "00D000000000001EAA",
            Map.of("Id", "id:18"),
            Set.of("Code__c"),
            position(),
            new Checkpoint.Loading(
                "abc", position(), "id:", 7, new Checkpoint.Loading.Next("id:001", 10)),
            new PartialRead(
                "def",
                Watermark.of(january(23)),
                true,
                Watermark.of(january(24)),
                january(25),
                "id:006",
                8,
                9,
                Watermark.of(january(26))),
            upkeep(),
            tableState(),
            new LastWrites(
                new LastWrites.Write("003", january(20), true),
                new LastWrites.Write("004", january(21), false)),
            new Slices(january(22), "005"),
            true);

    assertThat(CheckpointCodec.write(checkpoint)).isEqualTo(golden().toString());
    assertThat(CODEC.read(golden().toString())).isEqualTo(checkpoint);
  }

  @Test
  void whatIsEmptyIsLeftOut() {
    String stored =
        "{\"object\":\"Account\",\"fields\":{},\"retyping\":[],\"problemsNoted\":true,\"sections\":true}";
    Checkpoint fresh = Checkpoint.fresh("Account", Map.of());

    assertThat(CheckpointCodec.write(fresh)).isEqualTo(stored);
    assertThat(CODEC.read(stored)).isEqualTo(fresh);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void privacyFactsFromBeforeThereWereSectionsAreKept(boolean derivedProtected) {
    CheckpointCodec codec = new CheckpointCodec(List.of(PrivacyState.TYPE));
    Checkpoint read =
        codec.read(
            """
            {"object":"Account","fields":{},"retyping":[],"problemsNoted":true%s,"table":{
             "watchedFields":{"Account.A__c":"a"},"waitingRows":["B"],"toRecheck":["C"]}}
            """
                .formatted(derivedProtected ? ",\"derivedProtected\":true" : ""));

    assertThat(read.section(PrivacyState.class))
        .contains(
            new PrivacyState(
                Map.of("Account.A__c", "a"), Set.of("B"), Set.of("C"), !derivedProtected));
    assertThat(codec.read(CheckpointCodec.write(read))).isEqualTo(read);
  }

  @Test
  void theReconcileThatAnEarlierReleaseLeftPendingBecomesUpkeep() {
    Checkpoint read =
        CODEC.read(
            "{\"object\":\"Account\",\"fields\":{},\"retyping\":[],\"reconcilePending\":true}");

    assertThat(read.upkeep().pendingNames()).isEqualTo(List.of("reconcile"));
  }

  @ParameterizedTest
  @CsvSource({
    "LAST_RUN, TARGET_MAX",
    "LAST_RUN, STORED",
    "LAST_RUN, WINDOW",
    "FLAG, REMOVE",
    "FLAG, IGNORE",
    "OWN_ENTRY, DEFAULTS"
  })
  void everyChoiceKeepsItsSpelling(String sample, String other) throws IOException {
    String stored = golden().toString().replace(sample, other);

    assertThat(CheckpointCodec.write(CODEC.read(stored))).contains(other).isEqualTo(stored);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/object",
        "/fields",
        "/retyping",
        "/position/scope",
        "/position/scope/watermark",
        "/position/scope/deletes",
        "/position/deletesFrom",
        "/position/runStart",
        "/position/seenUntil",
        "/position/syncedAt",
        "/position/formulas/hash",
        "/loading/query",
        "/loading/cursor",
        "/loading/rows",
        "/upkeep/waiting",
        "/table/files/directory"
      })
  void aMissingPartIsRefusedAndNotReadAsNull(String path) throws IOException {
    JsonNode stored = golden();
    int name = path.lastIndexOf('/');
    ((ObjectNode) stored.at(path.substring(0, name))).remove(path.substring(name + 1));

    assertThatThrownBy(() -> CODEC.read(stored.toString()))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({"2026-01-04T00:00:00Z, Tuesday", "41.5, many", "FLAG, MARK", "true}, true"})
  void aMalformedPartIsRefused(String good, String bad) throws IOException {
    String stored = golden().toString().replace(good, bad);

    assertThatThrownBy(() -> CODEC.read(stored)).isInstanceOf(IllegalArgumentException.class);
  }
}

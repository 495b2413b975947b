package io.sfmirror.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.checkpoint.Upkeep.Task;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.SetIn;
import io.sfmirror.config.Strategy;
import io.sfmirror.secret.HashKey;
import io.sfmirror.secret.Secret;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointCodecTest {
  // Every part of format 1, each with a value of its own, so that two parts cannot be swapped
  // unnoticed.
  private static final String POSITION =
      """
      {"scope":{"where":"Name = 'a'","watermark":"LAST_RUN","deletes":"FLAG","watermarkField":"Serial__c",\
      "startDate":"2026-01-01T00:00:00Z"},"tableMax":"41.5","highest":"40","settled":"2026-01-02T00:00:00Z",\
      "deletesFrom":"2026-01-03T00:00:00Z","runStart":"2026-01-04T00:00:00Z","seenUntil":"2026-01-05T00:00:00Z",\
      "reconciledAt":"2026-01-06T00:00:00Z","refreshedAt":"2026-01-07T00:00:00Z","syncedAt":"2026-01-08T00:00:00Z",\
      "localStart":"2026-01-09T00:00:00Z","quietSince":"2026-01-09T00:00:01Z",\
      "formulas":{"parentsFrom":"2026-01-09T00:00:02Z","hash":"def","userZone":"Asia/Tokyo",\
      "massRefreshAt":"2026-01-09T00:00:03Z"},"events":{"maxOfLastRun":"39","committedAt":"2026-01-09T00:00:04Z"}}\
      """;
  private static final String STORED =
      """
      {"object":"Account","orgId":"00D000000000001EAA","fields":{"Id":"id:18"},"retyping":["Code__c"],\
      "position":%1$s,"loading":{"query":"abc","position":%1$s,"cursor":"id:","rows":7},"derivedProtected":true}\
      """
          .formatted(POSITION);

  private static Instant january(int day) {
    return Instant.parse("2026-01-0" + day + "T00:00:00Z");
  }

  @Test
  void everyPartKeepsItsStoredName() {
    Checkpoint.Position position =
        new Checkpoint.Position(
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
            january(9).plusSeconds(1),
            new FormulaMarks(
                january(9).plusSeconds(2),
                "def",
                ZoneId.of("Asia/Tokyo"),
                january(9).plusSeconds(3)),
            new EventMarks(Watermark.of(new BigDecimal("39")), january(9).plusSeconds(4)));
    Checkpoint checkpoint =
        new Checkpoint(
            "Account",
            "00D000000000001EAA",
            Map.of("Id", "id:18"),
            Set.of("Code__c"),
            position,
            new Checkpoint.Loading("abc", position, "id:", 7),
            Upkeep.NONE,
            TableState.NONE,
            LastWrites.NONE,
            null,
            true);

    assertThat(CheckpointCodec.write(checkpoint)).isEqualTo(STORED);
    assertThat(CheckpointCodec.read(STORED)).isEqualTo(checkpoint);
  }

  @Test
  void upkeepKeepsItsStoredNames() {
    String stored =
        """
        {"object":"Account","fields":{},"retyping":[],"upkeep":{"waiting":["RECONCILE","MISSING_ROWS"],"absentRows":3,\
        "pass":{"tasks":["FORMULA_REFRESH","BACKFILL"],"startedAt":"2026-01-01T00:00:00Z","afterId":"001","rows":4},\
        "failure":{"times":5,"since":"2026-01-02T00:00:00Z","at":"2026-01-03T00:00:00Z","retryAt":"2026-01-04T00:00:00Z","message":"No"}},"problemsNoted":true,"derivedProtected":true}\
        """;
    Checkpoint checkpoint =
        Checkpoint.fresh("Account", Map.of())
            .with(
                new Upkeep(
                    Set.of(Task.RECONCILE, Task.MISSING_ROWS),
                    new Upkeep.Pass(
                        Set.of(Task.FORMULA_REFRESH, Task.BACKFILL), january(1), "001", null, 4, 0),
                    3,
                    null,
                    new Upkeep.Failed(5, january(2), january(3), january(4), "No", false)));

    assertThat(CheckpointCodec.write(checkpoint)).isEqualTo(stored);
    assertThat(CheckpointCodec.read(stored)).isEqualTo(checkpoint);
  }

  @Test
  void theTableStateKeepsItsStoredNames() {
    String stored =
        """
        {"object":"Account","fields":{},"retyping":[],"table":{"columns":{"Id":"id"},\
        "protection":{"Email":"hashed:0284278bf0c7149a","SSN__c":"empty"},"indexes":["OwnerId"],\
        "fieldsHash":"abc","flagSetIn":"OWN_ENTRY","filterChanged":true,"rowsBeforeFilter":7,"logHasGap":true},"problemsNoted":true,"derivedProtected":true}\
        """;
    Map<String, String> protection =
        Map.of(
            "Email",
            TableState.hashedWith(new HashKey(new Secret("key"))),
            "SSN__c",
            TableState.EMPTY);
    Checkpoint checkpoint =
        Checkpoint.fresh("Account", Map.of())
            .with(
                new TableState(
                    Map.of("Id", "id"),
                    protection,
                    Set.of("OwnerId"),
                    "abc",
                    SetIn.OWN_ENTRY,
                    new DeleteMarks(true, 7, true),
                    HistoryMarks.NONE,
                    null,
                    PrivacyState.NONE));

    assertThat(CheckpointCodec.write(checkpoint)).isEqualTo(stored);
    assertThat(CheckpointCodec.read(stored)).isEqualTo(checkpoint);
  }

  @Test
  void slicesShortReadsAndLastWritesKeepTheirStoredNames() {
    String stored =
        """
        {"object":"Account","fields":{},"retyping":[],"upkeep":{"waiting":["ALL_VALUES"],"absentRows":0,\
        "pass":{"tasks":["SLICE"],"startedAt":"2026-01-01T00:00:00Z","upToId":"002","rows":4,"withheld":5},\
        "shortRead":{"rows":6,"unfinished":["BACKFILL"]},"failure":{"times":1,"since":"2026-01-02T00:00:00Z",\
        "at":"2026-01-03T00:00:00Z","retryAt":"2026-01-04T00:00:00Z","message":"No","awaitsProblem":true}},\
        "lastWrite":{"id":"003","at":"2026-01-05T00:00:00Z","mayBeGone":true},\
        "lastVersionWrite":{"id":"004","at":"2026-01-06T00:00:00Z"},\
        "slices":{"roundBegan":"2026-01-07T00:00:00Z","afterId":"005"},"problemsNoted":true,"derivedProtected":true}\
        """;
    Checkpoint checkpoint =
        Checkpoint.fresh("Account", Map.of())
            .with(
                new Upkeep(
                    Set.of(Task.ALL_VALUES),
                    new Upkeep.Pass(Set.of(Task.SLICE), january(1), null, "002", 4, 5),
                    0,
                    new Upkeep.ShortRead(Set.of(Task.BACKFILL), 6),
                    new Upkeep.Failed(1, january(2), january(3), january(4), "No", true)))
            .with(
                new LastWrites(
                    new LastWrites.Write("003", january(5), true),
                    new LastWrites.Write("004", january(6), false)))
            .with(new Slices(january(7), "005"));
    assertThat(CheckpointCodec.write(checkpoint)).isEqualTo(stored);
    assertThat(CheckpointCodec.read(stored)).isEqualTo(checkpoint);
  }

  @Test
  void aPendingReconcileIsOwedAsUpkeep() {
    assertThat(
            CheckpointCodec.read(STORED.replace("7},", "7},\"reconcilePending\":true,"))
                .upkeep()
                .owedNames())
        .containsExactly("reconcile");
  }

  @ParameterizedTest
  @CsvSource({
    "LAST_RUN, TARGET_MAX",
    "LAST_RUN, STORED",
    "LAST_RUN, WINDOW",
    "FLAG, REMOVE",
    "FLAG, IGNORE"
  })
  void everyChoiceKeepsItsSpelling(String sample, String other) {
    String stored = STORED.replace(sample, other);
    assertThat(CheckpointCodec.write(CheckpointCodec.read(stored))).isEqualTo(stored);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "object",
        "fields",
        "retyping",
        "scope",
        "watermark",
        "deletes",
        "deletesFrom",
        "runStart",
        "seenUntil",
        "syncedAt",
        "query",
        "cursor",
        "rows"
      })
  void aMissingPartIsRefusedAndNotReadAsNull(String name) {
    assertThatThrownBy(() -> CheckpointCodec.read(STORED.replace('"' + name + '"', "\"renamed\"")))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({"2026-01-04T00:00:00Z, Tuesday", "41.5, many", "FLAG, MARK", "true}, true"})
  void aMalformedPartIsRefused(String good, String bad) {
    assertThatThrownBy(() -> CheckpointCodec.read(STORED.replace(good, bad)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void theMarksOfHistoryAndFilesHaveAFixedSpelling() {
    String stored =
        "{\"object\":\"Attachment\",\"fields\":{},\"retyping\":[],\"table\":{\"history\":{\"caughtUp\":true,\"fields\":{\"Name\":\"string\"},\"prunedUpTo\":\"2026-03-04T09:00:00Z\",\"keep\":\"PT48H\"},"
            + "\"files\":{\"directory\":\"/files\",\"fields\":[\"Body\"],\"fullyQueued\":[],\"searchedAt\":\"2026-01-01T00:00:00Z\"}},\"problemsNoted\":true,\"derivedProtected\":true}";
    Checkpoint checkpoint =
        Checkpoint.fresh("Attachment", Map.of())
            .with(
                TableState.NONE
                    .withHistory(
                        new HistoryMarks(
                            Map.of("Name", "string"),
                            true,
                            Instant.parse("2026-03-04T09:00:00Z"),
                            Duration.ofDays(2)))
                    .withFiles(
                        new FileMarks("/files", Set.of("Body"), Set.of(), january(1), Set.of())));

    assertThat(CheckpointCodec.write(checkpoint)).isEqualTo(stored);
    assertThat(CheckpointCodec.read(stored)).isEqualTo(checkpoint);
  }

  @Test
  void whatPrivacyRemembersKeepsItsStoredNames() {
    String stored =
        """
        {"object":"Account","fields":{},"retyping":[],"table":{\
        "files":{"directory":"/b","fields":[],"fullyQueued":[],"formerDirectories":["/a"]},\
        "watchedFields":{"Account.SSN__c":"gone|string:11|ab"},"waitingRows":["OldValue[Field=X]"],\
        "toRecheck":["Name[IsPersonAccount=true]"]},\
        "problemsNoted":true}\
        """;
    Checkpoint checkpoint =
        Checkpoint.fresh("Account", Map.of())
            .with(
                TableState.NONE
                    .withFiles(FileMarks.in("/a", Set.of()).withAllQueued("/b", Set.of()))
                    .withPrivacy(
                        new PrivacyState(
                            Map.of("Account.SSN__c", "gone|string:11|ab"),
                            Set.of("OldValue[Field=X]"),
                            Set.of("Name[IsPersonAccount=true]"),
                            /* predatesDerivedFields= */ true)));

    assertThat(CheckpointCodec.write(checkpoint)).isEqualTo(stored);
    assertThat(CheckpointCodec.read(stored)).isEqualTo(checkpoint);
  }
}

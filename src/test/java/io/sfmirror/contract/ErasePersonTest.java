package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.Clinic;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An erasure takes a record's own content, and with --related the rows that point to it. */
class ErasePersonTest extends ContractTest {
  private Clinic clinic;
  private FilesOnDisk files;
  private OrgObject tasks;
  private OrgObject notes;
  private String ann;
  private String bob;
  private String task;
  private String ownDocument;
  private String sharedDocument;

  @BeforeEach
  void fillOrg() {
    clinic = new Clinic(s);
    files = new FilesOnDisk(s);
    tasks = s.org.define(Describes.object("Task", "00T", "Subject:string:80"));
    tasks.putField(Describes.lookup("WhoId", "Contact", "Lead"));
    tasks.putField(Describes.lookup("OwnerId", "User", "Contact"));
    notes = s.org.define(Describes.object("Note", "002", "Body:textarea:255"));
    notes.putField(Describes.lookup("ParentId", "Account", "Contact"));
    files.org.documents.putField(Describes.field("FileType:string:20"));

    ann = clinic.contacts.insert(Map.of("Name", "Own name"));
    bob = clinic.contacts.insert(Map.of("Name", "Bob", "ReportsToId", ann));
    clinic.track(ann, "Title", "Own title", "");
    clinic.track(bob, "Title", "Clerk", "");
    notes.insert(Map.of("ParentId", ann, "Body", "Own note"));
    files.org.attach("Own attachment", ann, FileBody.of("Own bytes"));
    task = tasks.insert(Map.of("WhoId", ann, "Subject", "Related call"));
    tasks.insert(Map.of("OwnerId", ann, "Subject", "Only owned"));
    files.org.attach("Related attachment", task, FileBody.of("Related bytes"));
    ownDocument = document("Related document", ann);
    sharedDocument = document("Shared document", ann, bob);
    files.org.documents.update(
        files.org.documentOf(document("Own enhanced note", ann)), Map.of("FileType", "SNOTE"));

    s.top.put("objects", "[Contact, ContactHistory, Task, Note, Attachment, 'Content*']");
  }

  private String document(String title, String... records) {
    String version = files.org.upload(title, FileBody.of(title));
    files.org.share(version, RecordIds.make("005", 0));
    Stream.of(records).forEach(record -> files.org.share(version, record));
    return version;
  }

  private String everything() {
    return s.db.everything() + files.texts();
  }

  /** By table, the rows that go and the rows that still point. */
  private static Map<String, String> receipt(Result result) {
    Map<String, String> lines = new TreeMap<>();
    result
        .json()
        .path("objects")
        .forEach(
            line ->
                lines.put(
                    line.path("table").asText(),
                    line.path("erased") + "/" + line.path("stillPointing")));
    return lines;
  }

  @Test
  void byDefaultItTakesTheRecordsOwnContentAndListsWhatPointsToIt() {
    s.defaults.put("history", "true");
    s.load();
    String before = everything();

    Result plan = s.json("erase", "Contact", ann, "--dry-run").exits(Exit.OK);
    assertThat(everything()).isEqualTo(before);
    Result done = s.json("erase", "Contact", ann).exits(Exit.OK);

    assertThat(receipt(done))
        .isEqualTo(receipt(plan))
        .isEqualTo(
            Map.of(
                "sf_contact",
                "1/1",
                "sf_contacthistory",
                "1/0",
                "sf_note",
                "1/0",
                "sf_attachment",
                "1/0",
                "sf_task",
                "0/2",
                "sf_contentdocument",
                "1/0",
                "sf_contentversion",
                "1/0",
                "sf_contentdocumentlink",
                "2/2"));
    assertThat(
            Stream.of("versions", "files")
                .map(copies -> done.object("Attachment").path(copies).asInt()))
        .containsExactly(1, 1);
    assertThat(everything() + s.printed).doesNotContain("Own ");
    assertThat(everything())
        .contains(
            "Bob", "Clerk", "Related call", "Related bytes", "Related document", "Shared document");
    s.sync("--full");
    s.json("verify", "--deep").exits(Exit.OK);
    assertThat(everything()).doesNotContain("Own ");
  }

  @Test
  void withRelatedItGoesOneStepKeepsLaterRowsOutAndCanBeUndone() {
    s.load();
    s.run("erase", "Contact", ann, "--related").fails(Exit.USAGE, "add --yes");
    assertThat(s.db.ids("sf_contact")).contains(ann);

    Result done = s.json("erase", "Contact", ann, "--related", "--yes").exits(Exit.OK);

    assertThat(receipt(done))
        .containsAllEntriesOf(
            Map.of(
                "sf_contact",
                "1/1",
                "sf_task",
                "1/1",
                "sf_attachment",
                "2/0",
                "sf_contentdocument",
                "2/0",
                "sf_contentdocumentlink",
                "5/0"));
    assertThat(everything()).doesNotContain("Own ", "Related").contains("Bob", "Only owned");
    assertThat(files.textOf(sharedDocument)).isEqualTo("Shared document");

    clinic.track(ann, "Title", "Own later title", "");
    String later = tasks.insert(Map.of("WhoId", ann, "Subject", "Related later"));
    files.org.attach("Related attachment of it", later, FileBody.of("Related later bytes"));
    document("Related later document", ann);
    clinic.contacts.insert(Map.of("Name", "Carl", "ReportsToId", ann));
    s.passHours(1);
    s.sync();
    assertThat(everything()).doesNotContain("Own ", "Related").contains("Carl");
    s.passHours(1);
    s.json("verify").exits(Exit.OK);

    assertThat(s.json("erase", "--undo", "Task", task).warnings())
        .contains("went with the erasure of " + ann);
    s.json("erase", "--undo", "Contact", ann).exits(Exit.OK);
    s.sync();
    Stream.of(clinic.contacts, clinic.history, tasks, notes, files.org.documents, files.org.links)
        .forEach(s::assertMirrored);
    assertThat(files.texts())
        .contains("Own bytes", "Related later bytes", "Related later document");
  }

  @Test
  void aDocumentTakesItsVersionsAndTheirFiles() {
    s.load();

    Result done =
        s.json("erase", "ContentDocument", files.org.documentOf(ownDocument)).exits(Exit.OK);

    assertThat(receipt(done))
        .isEqualTo(
            Map.of(
                "sf_contentdocument",
                "1/0",
                "sf_contentversion",
                "1/0",
                "sf_contentdocumentlink",
                "0/2"));
    assertThat(everything()).doesNotContain("Related document").contains("Shared document");
  }

  @Test
  void contentThatOnlyVersionsOrRejectsStillHaveGoesToo() {
    notes.putField(Describes.field("Due__c:date"));
    notes.insert(Map.of("ParentId", ann, "Body", "Own reject", "Due__c", "soon"));
    String moved = notes.insert(Map.of("ParentId", ann, "Body", "Moved"));
    s.defaults.put("history", "true");
    s.passHours(1);
    s.json("sync", "--create-missing").exits(Exit.PARTIAL);
    s.passHours(1);
    notes.delete(notes.rows().get(0).get("Id"));
    notes.update(moved, Map.of("ParentId", bob));
    s.passHours(1);
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(everything()).contains("Own note", "Own reject");

    s.json("erase", "Contact", ann).exits(Exit.OK);

    assertThat(everything()).doesNotContain("Own ");
    assertThat(s.db.ids("sf_note")).containsExactly(moved);
  }

  @Test
  void aHashedLookupIsFollowedByTheNextSync() {
    clinic.privacy("hash: [Note.ParentId]");
    s.load();

    assertThat(
            s.json("erase", "Contact", ann)
                .exits(Exit.OK)
                .object("Note")
                .path("warnings")
                .toString())
        .contains("Not searched by ParentId");
    s.sync();

    assertThat(everything()).doesNotContain("Own ");
  }

  @Test
  void aRowThatTwoErasuresHaveTakenStaysOutUntilBothAreUndone() {
    s.load();
    s.json("erase", "Contact", ann, bob, "--related", "--yes").exits(Exit.OK);
    assertThat(everything()).doesNotContain("Shared document");

    s.json("erase", "--undo", "Contact", bob).exits(Exit.OK);
    s.sync();

    assertThat(everything()).contains("Bob").doesNotContain("Shared document", "Own ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Account", "Contact"})
  void aPersonAccountGoesWithItsOtherHalf(String object) {
    String account =
        clinic.accounts.insert(
            Map.of("Name", "Own name", "IsPersonAccount", "true", "PersonContactId", ann));
    clinic.contacts.update(ann, Map.of("AccountId", account, "IsPersonAccount", "true"));
    notes.insert(Map.of("ParentId", account, "Body", "Own note on the account"));
    clinic.accounts.putField(Describes.lookup("Spouse__pc", "Contact"));
    clinic.contacts.putField(Describes.lookup("Friend__c", "Account"));
    clinic.accounts.insert(
        Map.of("Name", "Her husband", "IsPersonAccount", "true", "Spouse__pc", ann));
    clinic.contacts.insert(Map.of("Name", "Her friend", "Friend__c", account));
    s.top.put("objects", "[Account, Contact, ContactHistory, Note]");
    s.load();

    s.json("erase", object, object.equals("Account") ? account : ann, "--related", "--yes")
        .exits(Exit.OK);
    s.sync("--full");

    assertThat(s.db.everything())
        .doesNotContain("Own ")
        .contains("Bob", "Her husband", "Her friend");
    s.json("erase", "--undo", "Account", account).exits(Exit.OK);
    s.sync();
    Stream.of(clinic.accounts, clinic.contacts, notes).forEach(s::assertMirrored);
  }

  @Test
  void aNoteGoesThoughItArrivesAfterItsLinkOrIsSharedWithSomeoneErasedEarlier() {
    files.org.documents.update(files.org.documentOf(sharedDocument), Map.of("FileType", "SNOTE"));
    s.load();
    s.json("erase", "Contact", ann).exits(Exit.OK);
    s.sync();
    files.org.documents.update(
        files.org.documentOf(document("Own late note", ann)), Map.of("FileType", "SNOTE"));
    s.passHours(1);

    s.sync("--objects", "ContentDocumentLink");
    s.sync("--objects", "ContentDocumentLink");
    s.sync();
    assertThat(everything()).doesNotContain("Own ").contains("Shared document");

    s.json("erase", "Contact", bob).exits(Exit.OK);
    assertThat(everything()).doesNotContain("Shared document");
  }

  @Test
  void anUndoDuringASyncLeavesNothingBlocked() {
    s.top.put("objects", "[Contact, Note]");
    s.load();
    s.json("erase", "Contact", ann).exits(Exit.OK);
    s.sync();
    notes.insert(Map.of("ParentId", ann, "Body", "Own later note"));
    s.passHours(1);
    String[] undo = s.arguments("erase", "--undo", "Contact", ann);
    s.before(
        request -> request.operation().equals("queryAll") && request.soql().contains("Body"),
        () -> Scenario.main(Map.of(), undo).exits(Exit.OK));
    s.sync("--objects", "Note");
    s.endFault();

    s.sync();

    s.assertMirrored(notes);
  }

  @Test
  void aStoredRowThatComesToPointToAnErasedRecordStays() {
    String other = tasks.insert(Map.of("WhoId", bob, "Subject", "Bob's call"));
    s.top.put("objects", "[Contact, Task]");
    s.defaults.put("history", "true");
    s.load();
    s.json("erase", "Contact", ann, "--related", "--yes").exits(Exit.OK);
    s.sync();
    s.passHours(1);
    tasks.update(other, Map.of("WhoId", ann));
    tasks.insert(Map.of("WhoId", ann, "Subject", "Related later"));

    assertThat(s.sync().object("Task").path("warnings").toString())
        .contains("erased record: 1 row");

    assertThat(s.db.value("sf_task", "whoid", other)).isEqualTo(ann);
    s.sync("--full");
    assertThat(s.db.ids("sf_task_versions")).filteredOn(other::equals).hasSize(2);
    s.json("erase", "Contact", ann, "--related", "--yes").exits(Exit.OK);
    assertThat(s.db.everything()).doesNotContain("Bob's call", "Related");
  }

  @Test
  void aUserTakesNothingThatTheyOwnOrHaveEdited() {
    String user = s.org.define(Describes.object("User", "005", "Name:string:80")).insert(Map.of());
    tasks.putField(Describes.lookup("Last_Edited_By__c", "User"));
    tasks.update(task, Map.of("Last_Edited_By__c", user));
    document("Private document");
    s.top.put("objects", "[User, Task, 'Content*']");
    s.load();

    Result done = s.json("erase", "User", user, "--related", "--yes").exits(Exit.OK);

    assertThat(receipt(done))
        .isEqualTo(Map.of("sf_user", "1/0", "sf_task", "0/1", "sf_contentdocumentlink", "0/4"));
  }
}

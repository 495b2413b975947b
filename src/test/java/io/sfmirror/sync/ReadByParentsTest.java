package io.sfmirror.sync;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.FileObjects;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadByParentsTest extends ScenarioTest {
  @ParameterizedTest
  @CsvSource({
    "ContentFolderItem, ParentContentFolderId, ContentFolder, 1",
    "ContentFolderMember, ParentContentFolderId, ContentFolder, 3",
    "IdeaComment, IdeaId, Idea, 1"
  })
  void eachObjectIsReadInTheWayThatItDemands(
      String name, String lookup, String parent, int queries) {
    OrgObject parents = s.org.define(Describes.object(parent, "07H", "Name:string:9"));
    OrgObject children = s.org.define(Describes.object(name, "07I", "Name:string:9"));
    children.putField(Describes.lookup(lookup, parent));
    List<String> ids =
        s.insert(parents, 3).stream().map(id -> children.insert(Map.of(lookup, id))).toList();
    // The lookup comes along all the same.
    s.top.put("objects", "[{name: " + name + ", fields: [Name]}]");

    s.load().changes(inserted(3));
    assertThat(s.queries(children, "queryAll")).hasSize(queries);

    children.hardDelete(ids.get(0));
    s.sync().changes(deleted(1));
    s.assertMirrored(children);
  }

  @Test
  void manyParentsAreAskedForInListsAndManyVanishedLinksTripTheGuard() {
    FileObjects files = new FileObjects(s.org);
    s.org.permit("PermissionsQueryAllFiles", false);
    List<String> links =
        IntStream.range(0, 2001)
            .mapToObj(
                i ->
                    files.links.insert(
                        Map.of("ContentDocumentId", files.documents.insert(Map.of()))))
            .toList();
    s.top.put("objects", "[ContentDocumentLink]");
    s.load().changes(inserted(2001));
    assertThat(s.queries(files.links, "queryAll")).hasSize(2);

    links.forEach(link -> files.links.setVisible(link, false));
    assertThat(s.json("sync").exits(Exit.PARTIAL).changesNothing().text("error"))
        .contains("vanished");
  }

  @Test
  void aRuleOnTheLookupIsNamedAsWhatKeepsARemovedLink() {
    FileObjects files = new FileObjects(s.org);
    s.org.permit("PermissionsQueryAllFiles", false);
    String link = files.links.insert(Map.of("ContentDocumentId", files.documents.insert(Map.of())));
    s.top.put("objects", "[ContentDocumentLink]");
    s.top.put("privacy", "{exclude: [ContentDocumentLink.ContentDocumentId]}");
    s.load().changes(inserted(1));

    files.links.hardDelete(link);
    s.syncFinding("unlisted-parent")
        .changesNothing()
        .hasProblem("unlisted-parent", "1 row is kept", "privacy rule", "ContentDocumentId");
    s.sync("--allow-mass-delete").changes(deleted(1));
  }

  @Test
  void aPatternSkipsItUntilItHasATable() {
    new FileObjects(s.org);
    s.org.permit("PermissionsQueryAllFiles", false);
    s.top.put("objects", "[ContentDocument]");
    s.init();
    s.top.put("objects", "['ContentDoc*']");

    assertThat(s.sync().object("ContentDocumentLink").path("error").asText())
        .contains("no table yet");
    assertThat(s.run("check").exits(Exit.OK).out()).contains("by the Ids of every ContentDocument");
    s.init("--if-not-exists");
    assertThat(s.sync().object("ContentDocumentLink").path("status").asText()).isEqualTo("ok");
  }
}

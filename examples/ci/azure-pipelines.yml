# Use it as a build validation policy, and set PROJECT. package.json lists pbix-preflight as a dependency.
trigger: none
pool:
  vmImage: ubuntu-latest
variables:
  PROJECT: sample/current
steps:
  - checkout: self
    fetchDepth: 2 # the merge commit, and the target branch as its first parent
    lfs: true
  - task: UseNode@1
    inputs:
      version: 20.x
  - script: npm ci
  - bash: |
      set -e
      old="$AGENT_TEMPDIRECTORY/published"
      git worktree add --detach "$old" HEAD^1
      npx pbix-preflight diff "$old/$PROJECT" "$PROJECT" --format markdown --output changes.md
      echo "##vso[task.uploadsummary]$PWD/changes.md"
      npx pbix-preflight check "$PROJECT" --baseline "$old/$PROJECT" --new-only --format junit --output preflight.xml
    displayName: Check what is new since the target branch
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFiles: preflight.xml

name: rlcr-check verify
description: Fails unless a committed receipt covers the commit, and shows what was accepted in the job's summary.

inputs:
  rev:
    description: The commit to verify. A pull request's merge commit is content that nobody reviewed, so the default is its head.
    default: ${{ github.event.pull_request.head.sha || github.sha }}
  path:
    description: Where the repository is checked out.
    default: .

runs:
  using: composite
  steps:
    - name: Build rlcr-check
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/cli.js || npm ci --include=dev --no-audit --no-fund

    - name: Verify the receipt
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        REV: ${{ inputs.rev }}
      run: |
        # The default checkout of a pull request has only its merge commit.
        git cat-file -e "$REV^{commit}" 2>/dev/null || git fetch --quiet --depth=1 origin -- "$REV" || true
        node "$GITHUB_ACTION_PATH/dist/cli.js" verify --github -- "$REV"

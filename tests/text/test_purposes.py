import pytest

from cms.text.purposes import is_destructive, program, purpose
from cms.text.shell import split


def words(command):
    (step,) = split(command)
    return step.words


def listed(text):
    return [command.strip() for line in text.strip().splitlines() for command in line.split(" · ")]


EXAMPLES = {
    "test": """
        pytest -v · python3.12 -m unittest · uv run --with rich pytest · .venv/bin/pytest -x
        poetry run coverage run -m pytest · tox -e py312 · hatch run test:cov · pdm run test
        python manage.py test shop · npm t · npm run test:unit · yarn workspace web test · bun test
        pnpm -F web exec vitest run · pnpm coverage · npx -y playwright@1 test · node --test
        deno task e2e · turbo run test · nx affected -t test · nx run shop:test · go test ./...
        cargo +nightly nextest run · bundle exec rspec · bin/rails test · rake
        ./gradlew :app:testDebugUnitTest · mvn -pl core clean verify · dotnet test · swift test
        make -C lib -j 4 clean check · ctest · just run-tests · php artisan test · script/test
        timeout -s KILL 60 env CI=1 nice -n 5 jest · nix develop .#ci -c cargo test
        docker compose -f ci.yml run --rm -e A=1 web pytest · kubectl exec web -- pytest
        bash -lc 'cd api && pytest' · bash scripts/run_tests.sh · mise exec node@22 -- npm test
        mise run test -- -run Cart · mix do compile + test · make install test
    """,
    "build": """
        make · make -j8 shop_benchmark · cmake --build out · ninja -C out · cc -o test test.c
        go build . · cargo test --no-run · tsc -b · npm run build:release · pnpm bundle · vite build
        python -m build · docker compose build · mvn verify -DskipTests · gradle build -x test
        ./gradlew assembleRelease · dotnet publish · yarn next build · hatch run docs:build
    """,
    "lint": """
        ruff check test · mypy server · pnpm tsc --noEmit · npm run check-types · yarn lint:test
        cargo clippy · go vet ./... · mix credo · bundle exec rubocop · pre-commit run -a
        tox -e lint · ./gradlew spotlessApply · terraform fmt · bash -n deploy.sh
    """,
    "run": """
        npm start · pnpm dev · uvicorn shop:app · python manage.py runserver · python app.py
        node dist/server.js · go run . · cargo run · rails s · mix phx.server · ./gradlew bootRun
        docker compose up -d · hugo server · npx expo start · bin/dev · java -jar shop.jar
    """,
    "deploy": """
        scripts/deploy.sh test · npm publish · make deploy-test · fly deploy · gcloud run deploy x
        kubectl -n shop apply -f k8s · helm upgrade shop . · terraform apply · twine upload dist/x
        gh release create v1 · git push heroku main · ssh web ./deploy.sh
    """,
    "setup": """
        npm ci · yarn · uv sync · uv pip install -e . · python -m venv .venv · bundle · go mod tidy
        sudo apt-get install -y jq · mix deps.get · rake db:migrate · npx prisma generate
        alembic upgrade head · cmake -B out · ./configure · npx playwright install
        pre-commit install · git submodule update --init · make install-test-deps
    """,
    "look": """
        ls tests · /usr/bin/grep test x · test -f x · rm -rf build · git -C x commit -m test
        git push · pytest --version · node -v · npm run build --help · command -v pytest · env
        python -c 'import x' · uv run python - · node -e 1 · xargs -n 1 grep x · timeout 5 cat x
        docker compose logs web · kubectl get pods · gh pr view 1 · gh api user · npm ls · A=1
        pip list · aws s3 ls · ssh web 'tail log' · sh -c 'ls | wc -l' · pytest --collect-only
    """,
    "other": """
        gh pr merge 1 · gh api -X PUT x · git rebase main · make clean · npm run db:reset
        python check_rows.py · ./tool --mode test · systemctl start nginx · ssh web 'make test'
        docker compose down · npm uninstall jest · psql shop
    """,
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [(command, kind) for kind, text in EXAMPLES.items() for command in listed(text)],
)
def test_purpose(command, expected):
    assert purpose(words(command)) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("uv run cms search x", "cms"),
        ("uvx --from claude-memory-system cms status", "cms"),
        ("uv tool run cms", "cms"),
        ("sudo -u me timeout 5 /opt/bin/cms-hook", "cms-hook"),
        ("python3 -m cms sync", "cms"),
        ("bash -c 'cms sync'", "cms"),
        ("npx @scope/tool@2 x", "tool"),
        ("npm run cms", "npm"),
        ("docker run --rm shop --port 1", "docker"),
        ("timeout 5", "timeout"),
        ("A=1", ""),
    ],
)
def test_program(command, expected):
    assert program(words(command)) == expected


DESTRUCTIVE = """
    rm .git/index.lock · sudo /bin/rm -rf x · xargs kill -9 · pkill node · find . -delete
    find . -exec rm {} + · git reset --hard · git push -f · git push origin +main · git clean -fd
    git push --force-with-lease=main · git checkout -- . · git restore x · git stash drop
    git branch -D x · git commit -nm x · git commit --no-verify · git -c core.hooksPath=x commit
    dropdb shop · psql -c 'DROP TABLE x' · redis-cli flushall · rails db:drop · mix ecto.reset
    npx prisma migrate reset · npm run db:reset · php artisan migrate:fresh · docker volume rm x
    docker compose -f x.yml down -v · docker system prune · terraform destroy · kubectl delete ns x
    python manage.py flush · bash scripts/reset-db.sh · aws s3 rm s3://x · rsync -a --delete a b
    curl -X DELETE localhost/x · ssh web 'cd x && rm y' · sh -c 'make; rm x' · npm i --force
    gh pr merge --admin
"""
HARMLESS = """
    git push · git reset HEAD x · git restore --staged x · git commit -m 'drop the cache'
    git checkout -b reset-form · docker compose down · docker run --rm shop · psql -c 'select 1'
    pytest tests/test_delete.py · go test -run Delete · ruff check delete.py · grep -r rm .
    cd drop-zone · mix compile --force · npm run build · gcc -o reset reset.c · A=1
    python test_reset.py
"""


@pytest.mark.parametrize("command", listed(DESTRUCTIVE))
def test_destructive(command):
    assert is_destructive(words(command))


@pytest.mark.parametrize("command", listed(HARMLESS))
def test_harmless(command):
    assert not is_destructive(words(command))


@pytest.mark.parametrize("layer", [("sudo",), ("node", "pnpm"), ("ssh", "host")])
def test_endless_wrapping_ends(layer):
    assert purpose((*layer * 2_000, "pytest")) == "other"

<script setup>
const { data: people } = await useAsyncData(async () => (await import("~/people.json")).default);
const query = ref("");
const shown = computed(() => people.value.filter((person) => person.email.includes(query.value)));
</script>

<template>
  <main>
    <h1>Team</h1>
    <input v-model="query" aria-label="Filter">
    <ul>
      <li v-for="{ name, email, phone } in shown" :key="name">{{ name }}: <a :href="`mailto:${email}`">{{ email }}</a>, {{ phone }}</li>
    </ul>
  </main>
</template>
